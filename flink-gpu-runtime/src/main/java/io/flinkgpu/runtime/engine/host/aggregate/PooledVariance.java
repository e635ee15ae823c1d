package io.flinkgpu.runtime.engine.host.aggregate;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Merges partial means and squared deviations on the CPU, for the variance and standard deviation
 * functions.
 */
final class PooledVariance {
    private static final int SIZE = 0;
    private static final int SUM = 1;
    private static final int LEAST = 2;
    private static final int GREATEST = 3;
    private static final int SQUARES = 4;
    private static final int WORDS = 5;

    private final RawBuffer state;

    private PooledVariance(RawBuffer state) {
        this.state = state;
    }

    static Column reduce(
            BufferAllocator allocator, GroupIds groups, Batch batch, Reduction reduction) {
        boolean squares = reduction.kind() == Reduction.Kind.POOLED_SQUARES;
        int meanColumn = reduction.column() - (squares ? 1 : 0);
        ColumnReader sizes = new ColumnReader(batch.column(meanColumn - 1));
        ColumnReader means = new ColumnReader(batch.column(meanColumn));
        try (RawBuffer state = groups.accumulators(allocator, WORDS);
                ColumnBuilder result =
                        new ColumnBuilder(allocator, reduction.resultType(), groups.count())) {
            PooledVariance pools = new PooledVariance(state);
            for (int row = 0; row < groups.rowCount(); row++) {
                if (!means.isNull(row)) {
                    pools.addSample(groups.of(row), sizes.low(row), value(means, row));
                }
            }
            ColumnReader own = new ColumnReader(batch.column(reduction.column()));
            for (int row = 0; squares && row < groups.rowCount(); row++) {
                if (!means.isNull(row)) {
                    double deviation = value(means, row) - pools.mean(groups.of(row));
                    pools.add(
                            groups.of(row),
                            SQUARES,
                            value(own, row) + sizes.low(row) * deviation * deviation);
                }
            }
            RawBuffer values = result.allocateValues();
            for (int group = 0; group < groups.count(); group++) {
                values.putLong(
                        group,
                        Double.doubleToRawLongBits(
                                squares ? pools.get(group, SQUARES) : pools.mean(group)));
                if (pools.get(group, SIZE) == 0) {
                    result.setNull(group);
                }
            }
            return result.build();
        }
    }

    private static double value(ColumnReader doubles, int row) {
        return Double.longBitsToDouble(doubles.low(row));
    }

    private void addSample(int group, long size, double mean) {
        boolean first = get(group, SIZE) == 0;
        put(group, LEAST, first ? mean : Math.min(mean, get(group, LEAST)));
        put(group, GREATEST, first ? mean : Math.max(mean, get(group, GREATEST)));
        add(group, SIZE, (double) size);
        add(group, SUM, size * mean);
    }

    /** Rounding must not carry the mean outside the values, or equal ones would deviate from it. */
    private double mean(int group) {
        return Math.max(
                get(group, LEAST),
                Math.min(get(group, GREATEST), get(group, SUM) / get(group, SIZE)));
    }

    private void add(int group, int word, double addend) {
        put(group, word, get(group, word) + addend);
    }

    private double get(int group, int word) {
        return Double.longBitsToDouble(state.getLong((long) group * WORDS + word));
    }

    private void put(int group, int word, double value) {
        state.putLong((long) group * WORDS + word, Double.doubleToRawLongBits(value));
    }
}
