package io.flinkgpu.runtime.engine.host.aggregate;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import io.flinkgpu.runtime.engine.host.column.ConstantColumns;
import io.flinkgpu.runtime.engine.host.column.RangeCopies;
import io.flinkgpu.runtime.engine.host.column.SelectionVector;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Computes an aggregate over the frame of every row of an OVER window on the CPU. Frames only move
 * forward, so rows enter a sliding window at its end and leave at its start.
 */
@Internal
public final class RangeReductions {
    private final BufferAllocator allocator;
    private final RawBuffer starts;
    private final RawBuffer ends;
    private final int count;
    private final LogicalType type;

    /** What a reduction keeps of the rows in the window. It never hears of NULLs. */
    private interface Window {
        void enter(int row);

        void leave(int row);

        /** Stores the result of a range that has this many values. */
        void store(int range, int valueCount);
    }

    private RangeReductions(
            BufferAllocator allocator, Column starts, Column ends, LogicalType type) {
        this.allocator = allocator;
        this.starts = new ColumnReader(starts).data();
        this.ends = new ColumnReader(ends).data();
        this.count = starts.rowCount();
        this.type = type;
    }

    public static Column reduce(
            BufferAllocator allocator,
            Batch batch,
            Column starts,
            Column ends,
            Reduction reduction) {
        RangeReductions ranges =
                new RangeReductions(allocator, starts, ends, reduction.resultType());
        Reduction.Kind kind = reduction.kind();
        return switch (kind) {
            case COUNT_ROWS -> ranges.count(null);
            case COUNT -> ranges.count(new ColumnReader(batch.column(reduction.column())));
            case SUM, SUM_FROM_ZERO, SUM_STRICT ->
                    ranges.sum(new ColumnReader(batch.column(reduction.column())), kind);
            case MIN, MAX, ANY, FIRST, LAST ->
                    ranges.choose(batch.column(reduction.column()), kind);
            default -> throw new IllegalArgumentException(kind + " does not reduce ranges");
        };
    }

    private int length(int range) {
        return Math.max(0, ends.getInt(range) - starts.getInt(range));
    }

    private void slide(ColumnReader values, Window window) {
        int start = 0;
        int end = 0;
        int valueCount = 0;
        for (int range = 0; range < count; range++) {
            for (int next = starts.getInt(range); end < next + length(range); end++) {
                if (!values.isNull(end)) {
                    window.enter(end);
                    valueCount++;
                }
            }
            for (; start < starts.getInt(range); start++) {
                if (!values.isNull(start)) {
                    window.leave(start);
                    valueCount--;
                }
            }
            window.store(range, valueCount);
        }
    }

    private Column count(@Nullable ColumnReader values) {
        try (ColumnBuilder result = new ColumnBuilder(allocator, type, count)) {
            RawBuffer counts = result.allocateValues();
            if (values == null) {
                for (int range = 0; range < count; range++) {
                    counts.putLong(range, length(range));
                }
            } else {
                slide(values, counting(counts::putLong));
            }
            return result.build();
        }
    }

    /** Hears how many values each range has. */
    private interface ValueCounts {
        void accept(int range, int valueCount);
    }

    private static Window counting(ValueCounts counts) {
        return new Window() {
            @Override
            public void enter(int row) {}

            @Override
            public void leave(int row) {}

            @Override
            public void store(int range, int valueCount) {
                counts.accept(range, valueCount);
            }
        };
    }

    private Column sum(ColumnReader values, Reduction.Kind kind) {
        try (ColumnBuilder result = new ColumnBuilder(allocator, type, count)) {
            if (type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
                sumFloats(values, kind == Reduction.Kind.SUM ? -0.0 : 0.0, result.allocateValues());
            } else {
                sumExactly(values, result);
            }
            if (kind != Reduction.Kind.SUM_FROM_ZERO) {
                slide(
                        values,
                        counting(
                                (range, valueCount) -> {
                                    if (kind == Reduction.Kind.SUM
                                            ? valueCount == 0
                                            : valueCount < length(range)) {
                                        result.setNull(range);
                                    }
                                }));
            }
            return result.build();
        }
    }

    /** Subtracting would not undo an addition, so the sum starts again whenever the start moves. */
    private void sumFloats(ColumnReader values, double zero, RawBuffer sums) {
        boolean narrowValues = values.physicalType() == PhysicalType.FLOAT32;
        boolean narrowSums = type.is(LogicalTypeRoot.FLOAT);
        double total = zero;
        int end = 0;
        for (int range = 0; range < count; range++) {
            if (range == 0 || starts.getInt(range) != starts.getInt(range - 1)) {
                total = zero;
                end = starts.getInt(range);
            }
            for (; end < ends.getInt(range); end++) {
                if (!values.isNull(end)) {
                    long bits = values.low(end);
                    total +=
                            narrowValues
                                    ? Float.intBitsToFloat((int) bits)
                                    : Double.longBitsToDouble(bits);
                    total = narrowSums ? (float) total : total;
                }
            }
            if (narrowSums) {
                sums.putInt(range, Float.floatToRawIntBits((float) total));
            } else {
                sums.putLong(range, Double.doubleToRawLongBits(total));
            }
        }
    }

    private void sumExactly(ColumnReader values, ColumnBuilder result) {
        int words = type instanceof DecimalType ? Sums.DECIMAL_WORDS : 1;
        long totalBytes = (long) words * Long.BYTES;
        try (RawBuffer total = RawBuffer.filled(allocator, Sums.DECIMAL_WORDS * Long.BYTES, 0);
                RawBuffer totals = RawBuffer.allocate(allocator, count * totalBytes)) {
            slide(
                    values,
                    new Window() {
                        @Override
                        public void enter(int row) {
                            add(values.low(row), values.high(row), 0);
                        }

                        @Override
                        public void leave(int row) {
                            add(~values.low(row), ~values.high(row), 1);
                        }

                        private void add(long low, long high, long firstCarry) {
                            long carry =
                                    Sums.add(total, 1, high, Sums.add(total, 0, low, firstCarry));
                            Sums.add(total, 2, high >> (Long.SIZE - 1), carry);
                        }

                        @Override
                        public void store(int range, int valueCount) {
                            for (int word = 0; word < words; word++) {
                                totals.putLong((long) range * words + word, total.getLong(word));
                            }
                        }
                    });
            if (type instanceof DecimalType decimal) {
                Sums.storeDecimals(totals, count, decimal, result);
            } else {
                Sums.storeIntegers(totals, count, PhysicalType.of(type), result);
            }
        }
    }

    /**
     * Gathers one row of each range, from the column with a NULL after it for those without values.
     */
    private Column choose(Column column, Reduction.Kind kind) {
        int rows = column.rowCount();
        ColumnReader values = new ColumnReader(column);
        try (RawBuffer chosen = RawBuffer.allocate(allocator, (long) count * Integer.BYTES);
                RawBuffer candidates = RawBuffer.allocate(allocator, (long) rows * Integer.BYTES);
                Batch given = Batch.of(column.retain());
                Batch nothing =
                        Batch.of(
                                ConstantColumns.repeat(
                                        allocator,
                                        new Expression.Literal(null, column.type()),
                                        1));
                Batch padded = RangeCopies.concatenate(allocator, List.of(given, nothing))) {
            slide(
                    values,
                    new Window() {
                        /**
                         * The candidates between these are the rows that may still be chosen, the
                         * best first.
                         */
                        private int head;

                        private int tail;

                        @Override
                        public void enter(int row) {
                            while (tail > head
                                    && GroupedReductions.beats(
                                            kind, values, row, candidates.getInt(tail - 1))) {
                                tail--;
                            }
                            candidates.putInt(tail++, row);
                        }

                        @Override
                        public void leave(int row) {
                            if (candidates.getInt(head) == row) {
                                head++;
                            }
                        }

                        @Override
                        public void store(int range, int valueCount) {
                            chosen.putInt(range, valueCount == 0 ? rows : candidates.getInt(head));
                        }
                    });
            return new SelectionVector(chosen, 0, count).gather(allocator, padded.column(0), type);
        }
    }
}
