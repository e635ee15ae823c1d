package io.flinkgpu.runtime.batch;

import io.flinkgpu.compat.NewerFlinkFeatures;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The layouts in which both engines store values, and which layout each Flink type gets. All
 * numbers are little-endian.
 */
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
    BYTES(0),
    /**
     * An array, map or multiset: 32-bit offsets into one child, which has the elements of all rows.
     */
    LIST(0),
    /** A row: one child for each field. */
    STRUCT(0);

    private static final int MAX_INT64_DIGITS = 18;

    private final int width;

    PhysicalType(int width) {
        this.width = width;
    }

    /** Bytes a value, or 0 where values differ in size. */
    public int width() {
        return width;
    }

    public boolean hasOffsets() {
        return this == BYTES || this == LIST;
    }

    /** Whether a column of this type has children. A row without fields has none. */
    public static boolean isNested(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case ARRAY, MAP, MULTISET -> true;
            case ROW -> !type.getChildren().isEmpty();
            default -> false;
        };
    }

    /**
     * The types of a column's children: a row's fields, an array's element, or the entry of a map,
     * which is a row of a key and a value. A multiset is a map from its elements to their counts.
     */
    public static List<LogicalType> childTypes(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case ARRAY, ROW -> type.getChildren();
            case MAP -> List.of(entry(type.getChildren().get(0), type.getChildren().get(1)));
            case MULTISET -> List.of(entry(type.getChildren().get(0), new IntType(false)));
            default -> List.of();
        };
    }

    /** Whether this is a map or a multiset. */
    public static boolean isMap(LogicalType type) {
        return type.isAnyOf(LogicalTypeRoot.MAP, LogicalTypeRoot.MULTISET);
    }

    /** As {@link #childTypes}, but with a map's key and value in place of its entry. */
    public static List<LogicalType> partTypes(LogicalType type) {
        return isMap(type) ? childTypes(type).get(0).getChildren() : childTypes(type);
    }

    private static LogicalType entry(LogicalType key, LogicalType value) {
        return RowType.of(false, new LogicalType[] {key, value}, new String[] {"key", "value"});
    }

    /**
     * Whether a column holds this type serialized. Engines move such values and tell NULL from the
     * rest; only Flink's code looks into them. Equal values may differ in their bytes, so they are
     * never keys.
     */
    public static boolean isOpaque(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case STRUCTURED_TYPE, RAW, VARIANT, NULL -> true;
            case ROW -> type.getChildren().isEmpty();
            default -> NewerFlinkFeatures.isBitmap(type);
        };
    }

    /** Whether a column can hold this type, if only as an opaque one. */
    public static boolean canHold(LogicalType type) {
        return isNested(type)
                ? childTypes(type).stream().allMatch(PhysicalType::canHold)
                : supports(type) || isOpaque(type);
    }

    /** Whether this is a number, a time or a string, and so neither nested nor opaque. */
    public static boolean supports(LogicalType type) {
        return find(type) != null;
    }

    public static PhysicalType of(LogicalType type) {
        if (isNested(type)) {
            return type.is(LogicalTypeRoot.ROW) ? STRUCT : LIST;
        }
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
