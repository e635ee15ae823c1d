package io.flinkgpu.runtime.engine.host.aggregate;

import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import java.math.BigInteger;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Computes grouped sums of integers, floats and decimals on the CPU. */
final class Sums {
    /** A decimal total has 192 bits, which 2^31 values of 128 bits cannot overflow. */
    static final int DECIMAL_WORDS = 3;

    private Sums() {}

    static Column sum(
            BufferAllocator allocator, GroupIds groups, Column input, Reduction reduction) {
        ColumnReader values = new ColumnReader(input);
        LogicalType type = reduction.resultType();
        try (ColumnBuilder result = new ColumnBuilder(allocator, type, groups.count())) {
            if (type instanceof DecimalType decimal) {
                try (RawBuffer totals = groups.accumulators(allocator, DECIMAL_WORDS)) {
                    addDecimals(groups, values, totals);
                    storeDecimals(totals, groups.count(), decimal, result);
                }
            } else if (type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
                // Adding to -0.0 changes no value, not even -0.0.
                float start = reduction.kind() == Reduction.Kind.SUM ? -0.0f : 0.0f;
                if (type.is(LogicalTypeRoot.FLOAT)) {
                    addFloats(groups, values, start, result.allocateValues());
                } else {
                    addDoubles(groups, values, start, result.allocateValues());
                }
            } else {
                try (RawBuffer totals = groups.accumulators(allocator, 1)) {
                    addIntegers(groups, values, totals);
                    storeIntegers(totals, groups.count(), PhysicalType.of(type), result);
                }
            }
            if (reduction.kind() == Reduction.Kind.SUM) {
                nullWithoutValues(allocator, groups, values, result);
            } else if (reduction.kind() == Reduction.Kind.SUM_STRICT && values.mayHaveNulls()) {
                nullWithNulls(groups, values, result);
            }
            return result.build();
        }
    }

    private static void addIntegers(GroupIds groups, ColumnReader values, RawBuffer totals) {
        for (int row = 0; row < groups.rowCount(); row++) {
            if (!values.isNull(row)) {
                int group = groups.of(row);
                totals.putLong(group, totals.getLong(group) + values.low(row));
            }
        }
    }

    static void storeIntegers(
            RawBuffer totals, int count, PhysicalType type, ColumnBuilder result) {
        RawBuffer target = result.allocateValues();
        for (int group = 0; group < count; group++) {
            long total = totals.getLong(group);
            switch (type) {
                case INT8 -> target.putByte(group, (byte) total);
                case INT16 -> target.putShort(group, (short) total);
                case INT32 -> target.putInt(group, (int) total);
                case INT64 -> target.putLong(group, total);
                default -> throw new IllegalArgumentException("No sum is stored as " + type);
            }
        }
    }

    private static void addFloats(
            GroupIds groups, ColumnReader values, float start, RawBuffer totals) {
        for (int group = 0; group < groups.count(); group++) {
            totals.putInt(group, Float.floatToRawIntBits(start));
        }
        for (int row = 0; row < groups.rowCount(); row++) {
            if (!values.isNull(row)) {
                int group = groups.of(row);
                float total = Float.intBitsToFloat(totals.getInt(group));
                total += Float.intBitsToFloat(values.data().getInt(row));
                totals.putInt(group, Float.floatToRawIntBits(total));
            }
        }
    }

    private static void addDoubles(
            GroupIds groups, ColumnReader values, double start, RawBuffer totals) {
        for (int group = 0; group < groups.count(); group++) {
            totals.putLong(group, Double.doubleToRawLongBits(start));
        }
        boolean narrow = values.physicalType() == PhysicalType.FLOAT32;
        for (int row = 0; row < groups.rowCount(); row++) {
            if (!values.isNull(row)) {
                int group = groups.of(row);
                long bits = values.low(row);
                double total = Double.longBitsToDouble(totals.getLong(group));
                total += narrow ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
                totals.putLong(group, Double.doubleToRawLongBits(total));
            }
        }
    }

    private static void addDecimals(GroupIds groups, ColumnReader values, RawBuffer totals) {
        for (int row = 0; row < groups.rowCount(); row++) {
            if (!values.isNull(row)) {
                long word = (long) groups.of(row) * DECIMAL_WORDS;
                long high = values.high(row);
                long carry = add(totals, word, values.low(row), 0);
                carry = add(totals, word + 1, high, carry);
                add(totals, word + 2, high >> (Long.SIZE - 1), carry);
            }
        }
    }

    /** Adds to one unsigned word, and returns the carry out of it. */
    static long add(RawBuffer words, long index, long addend, long carry) {
        long before = words.getLong(index);
        long sum = before + addend + carry;
        words.putLong(index, sum);
        return ((before & addend) | ((before | addend) & ~sum)) >>> (Long.SIZE - 1);
    }

    static void storeDecimals(RawBuffer totals, int count, DecimalType type, ColumnBuilder result) {
        BigInteger limit = BigInteger.TEN.pow(type.getPrecision());
        Bound above = Bound.of(limit);
        Bound below = Bound.of(limit.negate());
        boolean wide = PhysicalType.of(type) == PhysicalType.INT128;
        RawBuffer target = result.allocateValues();
        for (int group = 0; group < count; group++) {
            long word = (long) group * DECIMAL_WORDS;
            long low = totals.getLong(word);
            long high = totals.getLong(word + 1);
            if (totals.getLong(word + 2) != high >> (Long.SIZE - 1)
                    || above.compareTo(low, high) <= 0
                    || below.compareTo(low, high) >= 0) {
                result.setNull(group);
            }
            if (wide) {
                target.putLong(2L * group, low);
                target.putLong(2L * group + 1, high);
            } else {
                target.putLong(group, low);
            }
        }
    }

    private static void nullWithoutValues(
            BufferAllocator allocator, GroupIds groups, ColumnReader values, ColumnBuilder result) {
        if (!values.mayHaveNulls() && groups.rowCount() > 0) {
            return;
        }
        try (RawBuffer seen = RawBuffer.filled(allocator, (groups.count() + 7L) / 8, 0)) {
            for (int row = 0; row < groups.rowCount(); row++) {
                if (!values.isNull(row)) {
                    seen.setBit(groups.of(row));
                }
            }
            for (int group = 0; group < groups.count(); group++) {
                if (!seen.getBit(group)) {
                    result.setNull(group);
                }
            }
        }
    }

    private static void nullWithNulls(GroupIds groups, ColumnReader values, ColumnBuilder result) {
        for (int row = 0; row < groups.rowCount(); row++) {
            if (values.isNull(row)) {
                result.setNull(groups.of(row));
            }
        }
    }

    /** A 128-bit integer. */
    private record Bound(long low, long high) {
        static Bound of(BigInteger value) {
            return new Bound(value.longValue(), value.shiftRight(Long.SIZE).longValue());
        }

        int compareTo(long otherLow, long otherHigh) {
            return high == otherHigh
                    ? Long.compareUnsigned(low, otherLow)
                    : Long.compare(high, otherHigh);
        }
    }
}
