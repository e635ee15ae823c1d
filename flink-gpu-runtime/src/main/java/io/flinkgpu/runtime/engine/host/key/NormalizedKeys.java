package io.flinkgpu.runtime.engine.host.key;

import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.DoubleOrder;
import org.apache.flink.annotation.Internal;

/**
 * Encodes a sort key as 64-bit words, so that comparing the words as unsigned integers orders the
 * values. Each word of a string holds up to seven of its bytes, followed by their count.
 */
@Internal
public final class NormalizedKeys {
    private static final int STRING_BYTES = 7;
    private static final int LENGTH_MASK = 0xFF;

    private NormalizedKeys() {}

    /** The word at a position from 0 on, of a value that is not NULL and has that many. */
    public static long word(ColumnReader column, int row, int position) {
        return switch (column.physicalType()) {
            case INT8, INT16, INT32, INT64 -> column.low(row) ^ Long.MIN_VALUE;
            case INT128 -> position == 0 ? column.high(row) ^ Long.MIN_VALUE : column.low(row);
            case FLOAT32 -> DoubleOrder.toKey(Float.intBitsToFloat((int) column.low(row)));
            case FLOAT64 -> DoubleOrder.toKey(Double.longBitsToDouble(column.low(row)));
            case BYTES -> stringWord(column, row, position * STRING_BYTES);
            case LIST, STRUCT -> throw new IllegalArgumentException("A nested value has no words");
        };
    }

    /** Whether another word follows the given one. */
    public static boolean continues(PhysicalType type, int position, long word) {
        return type == PhysicalType.BYTES
                ? (word & LENGTH_MASK) == STRING_BYTES
                : type == PhysicalType.INT128 && position == 0;
    }

    /** Compares two values that are not NULL. */
    static int compare(ColumnReader column, int row, int otherRow) {
        return compare(column, row, column, otherRow);
    }

    /** The same, for values in two columns of one physical type. */
    public static int compare(ColumnReader column, int row, ColumnReader other, int otherRow) {
        if (!column.children().isEmpty()) {
            return NestedKeys.compare(column, row, other, otherRow);
        }
        for (int position = 0; ; position++) {
            long word = word(column, row, position);
            int order = Long.compareUnsigned(word, word(other, otherRow, position));
            if (order != 0 || !continues(column.physicalType(), position, word)) {
                return order;
            }
        }
    }

    /**
     * Whether the value in a row is less, or greater, than that in another. Neither is NULL. Every
     * number beats NaN in both directions.
     */
    public static boolean isMoreExtreme(
            ColumnReader column, int row, int otherRow, boolean greatest) {
        if (isNan(column, row) || isNan(column, otherRow)) {
            return !isNan(column, row);
        }
        int order = compare(column, row, otherRow);
        return greatest ? order > 0 : order < 0;
    }

    private static boolean isNan(ColumnReader column, int row) {
        return switch (column.physicalType()) {
            case FLOAT32 -> Float.isNaN(Float.intBitsToFloat((int) column.low(row)));
            case FLOAT64 -> Double.isNaN(Double.longBitsToDouble(column.low(row)));
            default -> false;
        };
    }

    private static long stringWord(ColumnReader column, int row, int skipped) {
        int length = Math.min(STRING_BYTES, column.length(row) - skipped);
        return Long.reverseBytes(column.data().getWord(column.start(row) + skipped, length))
                | length;
    }
}
