package io.flinkgpu.runtime.batch;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** How both engines store the values of a Flink type. All numbers are little-endian. */
@Internal
public enum PhysicalType {
    /** TINYINT, and BOOLEAN as 0 or 1. */
    INT8(1),
    INT16(2),
    /** INT, DATE as days, TIME as milliseconds, year-month intervals as months. */
    INT32(4),
    /** BIGINT, day-time intervals as milliseconds, unscaled decimals of up to 18 digits. */
    INT64(8),
    /**
     * Unscaled decimals of 19 digits or more, and timestamps as nanoseconds since 1970. A Flink
     * timestamp keeps nanoseconds whatever its declared precision and reaches year 9999, which 64
     * bits cannot hold.
     */
    INT128(16),
    FLOAT32(4),
    FLOAT64(8),
    /** Text as UTF-8, binary strings and {@link #isOpaque opaque} values, with 32-bit offsets. */
    BYTES(0);

    private static final int MAX_INT64_DIGITS = 18;

    private final int width;

    PhysicalType(int width) {
        this.width = width;
    }

    /** Bytes a value, or 0 for {@link #BYTES}. */
    public int width() {
        return width;
    }

    /**
     * Whether a column holds this type serialized. Engines move such values and tell NULL from the
     * rest; only Flink's code and the kernels for nested values look into them. Equal values may
     * differ in their bytes, so they are never keys.
     */
    public static boolean isOpaque(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case ARRAY, MAP, MULTISET, ROW, STRUCTURED_TYPE, RAW, VARIANT, BITMAP, NULL -> true;
            default -> false;
        };
    }

    /** Whether a column can hold this type, if only as an opaque one. */
    public static boolean canHold(LogicalType type) {
        return supports(type) || isOpaque(type);
    }

    /** Whether a column holds this type in a form that engines can work on. */
    public static boolean supports(LogicalType type) {
        return find(type) != null;
    }

    public static PhysicalType of(LogicalType type) {
        PhysicalType found = isOpaque(type) ? BYTES : find(type);
        if (found == null) {
            throw new IllegalArgumentException("A column cannot hold the type " + type);
        }
        return found;
    }

    private static @Nullable PhysicalType find(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN, TINYINT -> INT8;
            case SMALLINT -> INT16;
            case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE, INTERVAL_YEAR_MONTH -> INT32;
            case BIGINT, INTERVAL_DAY_TIME -> INT64;
            case DECIMAL ->
                    ((DecimalType) type).getPrecision() <= MAX_INT64_DIGITS ? INT64 : INT128;
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> INT128;
            case FLOAT -> FLOAT32;
            case DOUBLE -> FLOAT64;
            case CHAR, VARCHAR, BINARY, VARBINARY -> BYTES;
            default -> null;
        };
    }
}
