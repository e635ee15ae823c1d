package io.flinkgpu.runtime.engine.cudf.aggregate;

import ai.rapids.cudf.Aggregation128Utils;
import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.DecimalType;
import org.jspecify.annotations.Nullable;

/**
 * Sums decimals exactly on the GPU. It uses only 64-bit sums, which the GPU adds atomically. Values
 * that could overflow one are cut into 32-bit chunks, whose sums cannot overflow in a column's 2^31
 * rows.
 */
final class DecimalSums {
    private static final long CHUNK_BASE = 1L << Integer.SIZE;
    private static final int CHUNKS = 4;

    private final Workspace work;
    private final Summer aggregation;

    /** Sums integers, or decimals of 64 bits, for each group. */
    interface Summer {
        Supplier<ColumnView> sum(ColumnView values);
    }

    /**
     * The sum of each group.
     *
     * @param unscaled NULL for a group without values
     * @param overflowed TRUE where the total has too many digits; null if none can have
     */
    record Totals(ColumnView unscaled, @Nullable ColumnView overflowed) {}

    DecimalSums(Workspace work, Summer aggregation) {
        this.work = work;
        this.aggregation = aggregation;
    }

    Supplier<Totals> request(CudfColumn column, int resultPrecision) {
        BigInteger rows = BigInteger.valueOf(column.rowCount());
        BigInteger declared = BigInteger.TEN.pow(((DecimalType) column.type()).getPrecision());
        BigInteger magnitude = fitsLong(declared.multiply(rows)) ? declared : column.magnitude();
        BigInteger totalBound = magnitude.multiply(rows);
        ColumnView values = CudfColumn.vector(column);
        Supplier<Totals> totals;
        if (fitsLong(totalBound)) {
            totals = inOneSum(values);
        } else {
            totals = fitsLong(magnitude) ? inTwoChunks(values) : inFourChunks(values);
        }
        BigInteger limit = BigInteger.TEN.pow(resultPrecision);
        return totalBound.compareTo(limit) < 0 ? totals : () -> markOverflow(totals.get(), limit);
    }

    private Supplier<Totals> inOneSum(ColumnView values) {
        boolean narrow = values.getType().getTypeId() == DType.DTypeEnum.DECIMAL64;
        Supplier<ColumnView> sum = aggregation.sum(narrow ? values : longs(values));
        return () -> new Totals(work.unscaled(sum.get()), null);
    }

    private Supplier<Totals> inTwoChunks(ColumnView values) {
        ColumnView longs = longs(values);
        Supplier<ColumnView> low =
                aggregation.sum(work.apply(BinaryOp.BITWISE_AND, longs, CHUNK_BASE - 1));
        Supplier<ColumnView> high =
                aggregation.sum(work.apply(BinaryOp.SHIFT_RIGHT, longs, Integer.SIZE));
        return () -> {
            ColumnView shifted =
                    work.apply(BinaryOp.MUL, work.cast(high.get(), Workspace.INT128), CHUNK_BASE);
            return new Totals(
                    work.binary(
                            BinaryOp.ADD,
                            shifted,
                            work.cast(low.get(), Workspace.INT128),
                            Workspace.INT128),
                    null);
        };
    }

    private Supplier<Totals> inFourChunks(ColumnView values) {
        List<Supplier<ColumnView>> sums = new ArrayList<>();
        for (int chunk = 0; chunk < CHUNKS; chunk++) {
            DType type = chunk == CHUNKS - 1 ? DType.INT32 : DType.UINT32;
            sums.add(
                    aggregation.sum(
                            work.own(Aggregation128Utils.extractInt32Chunk(values, type, chunk))));
        }
        return () -> {
            Table chunks = work.table(sums.stream().map(Supplier::get).toList());
            Table combined =
                    work.own(Aggregation128Utils.combineInt64SumChunks(chunks, Workspace.INT128));
            return new Totals(combined.getColumn(1), combined.getColumn(0));
        };
    }

    private Totals markOverflow(Totals totals, BigInteger limit) {
        ColumnView wide = work.cast(totals.unscaled(), Workspace.INT128);
        ColumnView outside =
                or(
                        work.compare(BinaryOp.GREATER_EQUAL, wide, limit),
                        work.compare(BinaryOp.LESS_EQUAL, wide, limit.negate()));
        ColumnView wrapped = totals.overflowed();
        return new Totals(wide, wrapped == null ? outside : or(outside, wrapped));
    }

    private ColumnView or(ColumnView left, ColumnView right) {
        return work.binary(BinaryOp.LOGICAL_OR, left, right, DType.BOOL8);
    }

    private ColumnView longs(ColumnView values) {
        return work.cast(work.unscaled(values), DType.INT64);
    }

    private static boolean fitsLong(BigInteger value) {
        return value.bitLength() < Long.SIZE;
    }
}
