package io.flinkgpu.formats.parquet.fallback;

import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.columnar.vector.BytesColumnVector;
import org.apache.flink.table.data.columnar.vector.ColumnVector;
import org.apache.flink.table.data.columnar.vector.heap.AbstractHeapVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapBooleanVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapByteVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapBytesVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapDoubleVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapFloatVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapIntVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapLongVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapShortVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapTimestampVector;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.jspecify.annotations.Nullable;

/** Copies rows of one of Flink's vectors into a host column, with a plain loop for each type. */
final class VectorCopy {
    private static final long NANOSECONDS_PER_MILLISECOND = 1_000_000;

    private final AbstractHeapVector vector;
    private final int from;
    private final int rows;
    private final BufferAllocator allocator;
    private final Scope scope;

    /** A bit a row, set where it is NULL. */
    private final BitSet nulls = new BitSet();

    private BytesColumnVector.@Nullable Bytes[] entries = new BytesColumnVector.Bytes[0];

    private VectorCopy(
            AbstractHeapVector vector, int from, int rows, BufferAllocator allocator, Scope scope) {
        this.vector = vector;
        this.from = from;
        this.rows = rows;
        this.allocator = allocator;
        this.scope = scope;
    }

    static HostColumn of(
            ColumnVector vector, LogicalType type, int from, int rows, BufferAllocator allocator) {
        try (Scope scope = new Scope()) {
            HostColumn column =
                    new VectorCopy((AbstractHeapVector) vector, from, rows, allocator, scope)
                            .copy(type);
            scope.transfer();
            return column;
        }
    }

    private HostColumn copy(LogicalType type) {
        PhysicalType physical = PhysicalType.of(type);
        if (physical == PhysicalType.BYTES) {
            ArrowBuf offsets = allocate((rows + 1L) * Integer.BYTES);
            ArrowBuf data = copyStrings((HeapBytesVector) vector, view(offsets));
            return new HostColumn(type, rows, validity(), offsets, data);
        }
        ArrowBuf data = allocate((long) rows * physical.width());
        ByteBuffer target = view(data);
        if (vector instanceof HeapIntVector ints) {
            copyInts(ints, target, physical == PhysicalType.INT64);
        } else if (vector instanceof HeapLongVector longs) {
            copyLongs(longs, target);
        } else if (vector instanceof HeapDoubleVector doubles) {
            copyDoubles(doubles, target);
        } else if (vector instanceof HeapFloatVector floats) {
            copyFloats(floats, target);
        } else if (vector instanceof HeapTimestampVector timestamps) {
            copyTimestamps(timestamps, target);
        } else if (vector instanceof HeapBytesVector decimals) {
            copyWideDecimals(decimals, target, ((DecimalType) type).getPrecision());
        } else {
            copyNarrowIntegers(target);
        }
        return new HostColumn(type, rows, validity(), null, data);
    }

    private void copyInts(HeapIntVector ints, ByteBuffer target, boolean widen) {
        for (int row = 0; row < rows; row++) {
            int value = hasValue(row) ? ints.getInt(from + row) : 0;
            if (widen) {
                target.putLong(row * Long.BYTES, value);
            } else {
                target.putInt(row * Integer.BYTES, value);
            }
        }
    }

    private void copyLongs(HeapLongVector longs, ByteBuffer target) {
        for (int row = 0; row < rows; row++) {
            target.putLong(row * Long.BYTES, hasValue(row) ? longs.getLong(from + row) : 0);
        }
    }

    private void copyDoubles(HeapDoubleVector doubles, ByteBuffer target) {
        for (int row = 0; row < rows; row++) {
            target.putDouble(row * Double.BYTES, hasValue(row) ? doubles.getDouble(from + row) : 0);
        }
    }

    private void copyFloats(HeapFloatVector floats, ByteBuffer target) {
        for (int row = 0; row < rows; row++) {
            target.putFloat(row * Float.BYTES, hasValue(row) ? floats.getFloat(from + row) : 0);
        }
    }

    private void copyNarrowIntegers(ByteBuffer target) {
        for (int row = 0; row < rows; row++) {
            boolean present = hasValue(row);
            if (vector instanceof HeapShortVector shorts) {
                target.putShort(present ? shorts.getShort(from + row) : 0);
            } else if (vector instanceof HeapByteVector bytes) {
                target.put(present ? bytes.getByte(from + row) : 0);
            } else {
                target.put(
                        (byte)
                                (present && ((HeapBooleanVector) vector).getBoolean(from + row)
                                        ? 1
                                        : 0));
            }
        }
    }

    private void copyTimestamps(HeapTimestampVector timestamps, ByteBuffer target) {
        for (int row = 0; row < rows; row++) {
            long low = 0;
            long high = 0;
            if (hasValue(row)) {
                TimestampData value =
                        timestamps.getTimestamp(from + row, TimestampType.MAX_PRECISION);
                long product = value.getMillisecond() * NANOSECONDS_PER_MILLISECOND;
                low = product + value.getNanoOfMillisecond();
                high =
                        Math.multiplyHigh(value.getMillisecond(), NANOSECONDS_PER_MILLISECOND)
                                + (Long.compareUnsigned(low, product) < 0 ? 1 : 0);
            }
            target.putLong(low).putLong(high);
        }
    }

    /** As in Flink, a value with more digits than declared is NULL. */
    private void copyWideDecimals(HeapBytesVector decimals, ByteBuffer target, int precision) {
        BigInteger limit = BigInteger.TEN.pow(precision);
        for (int row = 0; row < rows; row++) {
            long low = 0;
            long high = 0;
            if (hasValue(row)) {
                BytesColumnVector.Bytes bytes = decimals.getBytes(from + row);
                BigInteger value = new BigInteger(bytes.data, bytes.offset, bytes.len);
                if (value.abs().compareTo(limit) < 0) {
                    low = value.longValue();
                    high =
                            value.bitLength() < Long.SIZE
                                    ? low >> (Long.SIZE - 1)
                                    : value.shiftRight(Long.SIZE).longValue();
                } else {
                    nulls.set(row);
                }
            }
            target.putLong(low).putLong(high);
        }
    }

    private ArrowBuf copyStrings(HeapBytesVector strings, ByteBuffer offsets) {
        long total = 0;
        int[] ends = new int[rows];
        for (int row = 0; row < rows; row++) {
            total += hasValue(row) ? string(strings, row).len : 0;
            ends[row] = (int) total;
        }
        offsets.putInt(0).asIntBuffer().put(ends);
        if (total > Integer.MAX_VALUE) {
            throw new BatchTooLargeException(rows + " strings take " + total + " bytes", null);
        }
        // Many short copies are quicker on the heap than into native memory.
        byte[] joined = new byte[(int) total];
        int end = 0;
        for (int row = 0; row < rows; row++) {
            if (!strings.isNullAt(from + row)) {
                BytesColumnVector.Bytes bytes = string(strings, row);
                System.arraycopy(bytes.data, bytes.offset, joined, end, bytes.len);
                end += bytes.len;
            }
        }
        ArrowBuf data = allocate(total);
        data.setBytes(0, joined);
        return data;
    }

    /** Flink's vector copies a dictionary's entry at every look-up, so entries are remembered. */
    private BytesColumnVector.Bytes string(HeapBytesVector strings, int row) {
        if (!strings.hasDictionary()) {
            return strings.getBytes(from + row);
        }
        int id = strings.getDictionaryIds().vector[from + row];
        BytesColumnVector.Bytes entry = id < entries.length ? entries[id] : null;
        if (entry == null) {
            // The look-up comes first: it refuses a corrupt number before the array grows to it.
            entry = strings.getBytes(from + row);
            if (id >= entries.length) {
                entries = Arrays.copyOf(entries, 2 * id + 1);
            }
            entries[id] = entry;
        }
        return entry;
    }

    /** Also notes a NULL. */
    private boolean hasValue(int row) {
        if (vector.isNullAt(from + row)) {
            nulls.set(row);
            return false;
        }
        return true;
    }

    private @Nullable ArrowBuf validity() {
        if (nulls.isEmpty()) {
            return null;
        }
        nulls.flip(0, rows);
        byte[] bits = Arrays.copyOf(nulls.toByteArray(), (rows + Byte.SIZE - 1) / Byte.SIZE);
        ArrowBuf validity = allocate(bits.length);
        validity.setBytes(0, bits);
        return validity;
    }

    private ArrowBuf allocate(long bytes) {
        return scope.own(allocator.buffer(bytes));
    }

    private static ByteBuffer view(ArrowBuf buffer) {
        int length = (int) Math.min(buffer.capacity(), Integer.MAX_VALUE);
        return buffer.nioBuffer(0, length).order(ByteOrder.LITTLE_ENDIAN);
    }
}
