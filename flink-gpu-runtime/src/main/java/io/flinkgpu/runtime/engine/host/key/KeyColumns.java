package io.flinkgpu.runtime.engine.host.key;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Hashes and compares the keys of a batch's rows, for a {@link KeyHashTable}. It borrows the
 * columns. Each row has a 64-bit fingerprint, and equal keys have equal fingerprints. Keys of up to
 * eight bytes in all are their own fingerprint.
 */
@Internal
public final class KeyColumns {
    private static final long MULTIPLIER = 0x9E37_79B9_7F4A_7C15L;
    private static final long NULL_WORD = 0x8D5A_61F3_C7B2_9487L;

    private final ColumnReader[] columns;
    private final int rowCount;
    private final boolean packed;
    private final boolean nullable;

    public KeyColumns(Batch keys) {
        this.columns = ColumnReader.of(keys);
        this.rowCount = keys.rowCount();
        this.packed =
                physicalTypes().stream().allMatch(type -> type.width() > 0)
                        && physicalTypes().stream().mapToInt(PhysicalType::width).sum()
                                <= Long.BYTES;
        this.nullable = Arrays.stream(columns).anyMatch(ColumnReader::mayHaveNulls);
    }

    public int rowCount() {
        return rowCount;
    }

    public List<PhysicalType> physicalTypes() {
        return Arrays.stream(columns).map(ColumnReader::physicalType).toList();
    }

    /** Whether a fingerprint gives the whole key, so that no comparison is needed. */
    boolean isExact() {
        return packed && !nullable;
    }

    public boolean hasNull(int row) {
        if (nullable) {
            for (ColumnReader column : columns) {
                if (column.isNull(row)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Fingerprints {@code count} rows from {@code first} on. */
    void fingerprint(int first, int count, long[] target) {
        Arrays.fill(target, 0, count, 0);
        for (ColumnReader column : columns) {
            if (packed) {
                pack(column, first, count, target);
            } else if (column.physicalType() == PhysicalType.BYTES) {
                mixStrings(column, first, count, target);
            } else if (!column.children().isEmpty()) {
                for (int i = 0; i < count; i++) {
                    target[i] = mixNested(target[i], column, first + i);
                }
            } else {
                mixValues(column, first, count, target);
            }
        }
    }

    /**
     * Flags each of {@code count} rows from {@code first} on whose key differs from that of its
     * candidate among the other keys. A negative candidate is skipped.
     */
    void flagUnequal(int first, int count, KeyColumns other, int[] candidates, boolean[] unequal) {
        Arrays.fill(unequal, 0, count, false);
        for (int c = 0; c < columns.length; c++) {
            flagUnequal(columns[c], first, count, other.columns[c], candidates, unequal);
        }
    }

    /** NULL equals NULL. */
    boolean equal(int row, KeyColumns other, int otherRow) {
        for (int c = 0; c < columns.length; c++) {
            if (!equal(columns[c], row, other.columns[c], otherRow)) {
                return false;
            }
        }
        return true;
    }

    /** A bijection that spreads every bit of a word over its upper half. */
    static long mix(long word) {
        long product = word * MULTIPLIER;
        return (product ^ product >>> Integer.SIZE) * MULTIPLIER;
    }

    private static void pack(ColumnReader column, int first, int count, long[] target) {
        int bits = column.physicalType().width() * Byte.SIZE;
        long mask = -1L >>> (Long.SIZE - bits);
        for (int i = 0; i < count; i++) {
            long word = column.isNull(first + i) ? NULL_WORD : column.low(first + i);
            target[i] = target[i] << bits | (word & mask);
        }
    }

    private static void mixValues(ColumnReader column, int first, int count, long[] target) {
        boolean wide = column.physicalType() == PhysicalType.INT128;
        for (int i = 0; i < count; i++) {
            target[i] = mixValue(target[i], column, first + i, wide);
        }
    }

    private static long mixValue(long hash, ColumnReader column, int row, boolean wide) {
        long word = NULL_WORD;
        if (!column.isNull(row)) {
            word = wide ? column.low(row) + mix(column.high(row)) : column.low(row);
        }
        return mix(hash + word);
    }

    private static void mixStrings(ColumnReader column, int first, int count, long[] target) {
        for (int i = 0; i < count; i++) {
            target[i] = mixString(target[i], column, first + i);
        }
    }

    private static long mixString(long seed, ColumnReader column, int row) {
        RawBuffer bytes = column.data();
        long position = column.start(row);
        int left = column.length(row);
        long hash = seed + (column.isNull(row) ? NULL_WORD : left * MULTIPLIER);
        for (; left > Long.BYTES; left -= Long.BYTES, position += Long.BYTES) {
            hash = mix(hash + bytes.getWord(position, Long.BYTES));
        }
        return mix(hash + bytes.getWord(position, left));
    }

    /** Mixes in a value of any type. The fields of a row and the elements of a list go in order. */
    private static long mixNested(long seed, ColumnReader column, int row) {
        if (column.isNull(row)) {
            return mix(seed + NULL_WORD);
        }
        PhysicalType type = column.physicalType();
        long hash = seed;
        switch (type) {
            case STRUCT -> {
                for (ColumnReader field : column.children()) {
                    hash = mixNested(hash, field, row);
                }
            }
            case LIST -> {
                hash = mix(hash + column.length(row) * MULTIPLIER);
                for (int element = column.start(row); element < column.start(row + 1); element++) {
                    hash = mixNested(hash, column.children().get(0), element);
                }
            }
            case BYTES -> hash = mixString(hash, column, row);
            default -> hash = mixValue(hash, column, row, type == PhysicalType.INT128);
        }
        return hash;
    }

    private static void flagUnequal(
            ColumnReader column,
            int first,
            int count,
            ColumnReader other,
            int[] candidates,
            boolean[] unequal) {
        for (int i = 0; i < count; i++) {
            if (candidates[i] >= 0 && !equal(column, first + i, other, candidates[i])) {
                unequal[i] = true;
            }
        }
    }

    private static boolean equal(ColumnReader column, int row, ColumnReader other, int otherRow) {
        if (column.isNull(row) || other.isNull(otherRow)) {
            return column.isNull(row) == other.isNull(otherRow);
        }
        PhysicalType type = column.physicalType();
        if (type == PhysicalType.BYTES) {
            return equalStrings(column, row, other, otherRow);
        }
        if (type.width() == 0) {
            return NestedKeys.compare(column, row, other, otherRow) == 0;
        }
        return column.low(row) == other.low(otherRow)
                && (type != PhysicalType.INT128 || column.high(row) == other.high(otherRow));
    }

    private static boolean equalStrings(
            ColumnReader column, int row, ColumnReader other, int otherRow) {
        int left = column.length(row);
        if (left != other.length(otherRow)) {
            return false;
        }
        long position = column.start(row);
        long distance = other.start(otherRow) - position;
        for (; left > 0; left -= Long.BYTES, position += Long.BYTES) {
            int bytes = Math.min(left, Long.BYTES);
            if (column.data().getWord(position, bytes)
                    != other.data().getWord(position + distance, bytes)) {
                return false;
            }
        }
        return true;
    }
}
