package io.flinkgpu.runtime.engine.cudf.aggregate;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.FloatKeys;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Computes an aggregate over the frame of every row of an OVER window on the GPU, in a few passes
 * over the column. Counts and exact sums are differences of running totals. What cannot be
 * subtracted is put together from blocks whose lengths are powers of two.
 */
@Internal
public final class RangeReductions {
    private final Workspace work;
    private final ColumnView starts;
    private final ColumnView ends;
    private final ColumnView lengths;
    private final int count;

    /** Combines two columns without NULLs, row by row. */
    private interface Combiner {
        ColumnView apply(Workspace work, ColumnView left, ColumnView right);
    }

    private RangeReductions(Workspace work, Column starts, Column ends) {
        this.work = work;
        this.starts = CudfColumn.vector(starts);
        ColumnView given = CudfColumn.vector(ends);
        this.ends =
                work.own(
                        work.binary(BinaryOp.LESS, given, this.starts, DType.BOOL8)
                                .ifElse(this.starts, given));
        this.lengths = work.binary(BinaryOp.SUB, this.ends, this.starts, DType.INT32);
        this.count = starts.rowCount();
    }

    public static Column reduce(Batch batch, Column starts, Column ends, Reduction reduction) {
        LogicalType type = reduction.resultType();
        try (Workspace work = new Workspace()) {
            return work.export(
                    type,
                    starts.rowCount() == 0
                            ? work.repeat(CudfTypes.of(type), null, 0)
                            : new RangeReductions(work, starts, ends).reduce(batch, reduction));
        }
    }

    private ColumnView reduce(Batch batch, Reduction reduction) {
        Reduction.Kind kind = reduction.kind();
        if (kind == Reduction.Kind.COUNT_ROWS) {
            return work.cast(lengths, DType.INT64);
        }
        CudfColumn column = (CudfColumn) batch.column(reduction.column());
        ColumnVector values = CudfColumn.vector(column);
        DType type = CudfTypes.of(reduction.resultType());
        boolean noValues = values.getNullCount() == values.getRowCount();
        return switch (kind) {
            case COUNT_ROWS, COUNT -> work.cast(valueCounts(values), DType.INT64);
            case SUM, SUM_FROM_ZERO, SUM_STRICT ->
                    withNulls(
                            noValues ? work.repeat(type, 0, count) : sum(column, reduction),
                            values,
                            kind);
            case MIN, MAX ->
                    noValues
                            ? work.repeat(type, null, count)
                            : extreme(values, kind == Reduction.Kind.MIN);
            case ANY, FIRST, LAST ->
                    noValues
                            ? work.nulls(reduction.resultType(), count)
                            : outermost(values, kind == Reduction.Kind.LAST);
            default -> throw new IllegalArgumentException(kind + " does not reduce ranges");
        };
    }

    private ColumnView valueCounts(ColumnView values) {
        return values.getNullCount() == 0 ? lengths : differences(valuesBefore(values));
    }

    private ColumnView valuesBefore(ColumnView values) {
        return totalsBefore(work.cast(work.own(values.isNotNull()), DType.INT32));
    }

    /** The total of the integers before each row, and then that of all. */
    private ColumnView totalsBefore(ColumnView integers) {
        return work.own(
                ColumnVector.concatenate(
                        work.repeat(integers.getType(), 0, 1), work.own(integers.prefixSum())));
    }

    private ColumnView differences(ColumnView totals) {
        return work.binary(
                BinaryOp.SUB,
                work.gatherInRange(totals, ends),
                work.gatherInRange(totals, starts),
                totals.getType());
    }

    /** A wrapping INT64, from integers or decimals of up to 64 bits. */
    private ColumnView sumIntegers(ColumnView values) {
        return differences(
                totalsBefore(work.replaceNulls(work.cast(work.unscaled(values), DType.INT64), 0)));
    }

    /** Zero for a range without values. */
    private ColumnView sum(CudfColumn column, Reduction reduction) {
        DType type = CudfTypes.of(reduction.resultType());
        ColumnView values = CudfColumn.vector(column);
        if (reduction.resultType() instanceof DecimalType decimal) {
            DecimalSums.Totals totals =
                    new DecimalSums(work, integers -> () -> sumIntegers(integers))
                            .request(column, decimal.getPrecision())
                            .get();
            ColumnView overflowed = totals.overflowed();
            return work.scaled(
                    overflowed == null
                            ? totals.unscaled()
                            : work.replace(totals.unscaled(), overflowed, null),
                    type);
        }
        if (!FloatKeys.isFloat(type)) {
            return work.cast(sumIntegers(values), type);
        }
        // Adding -0.0 changes no value, not even -0.0.
        ColumnView sums =
                fold(
                        work.replaceNulls(work.cast(values, type), -0.0),
                        -0.0,
                        (level, left, right) -> level.binary(BinaryOp.ADD, left, right, type));
        return reduction.kind() == Reduction.Kind.SUM ? sums : work.apply(BinaryOp.ADD, sums, 0.0);
    }

    private ColumnView withNulls(ColumnView sums, ColumnView values, Reduction.Kind kind) {
        return switch (kind) {
            case SUM ->
                    work.replace(sums, work.compare(BinaryOp.EQUAL, valueCounts(values), 0), null);
            case SUM_STRICT ->
                    work.replace(
                            sums,
                            work.binary(BinaryOp.LESS, valueCounts(values), lengths, DType.BOOL8),
                            null);
            default -> sums;
        };
    }

    /** Folds the values' ranks, which serves every type. NULLs rank last. */
    private ColumnView extreme(ColumnView values, boolean least) {
        Table keys = work.table(List.of(FloatKeys.forExtreme(work, values, least)));
        ColumnView order =
                work.own(
                        keys.sortOrder(
                                least ? OrderByArg.asc(0, false) : OrderByArg.desc(0, true)));
        ColumnView ranks = work.own(work.table(List.of(order)).sortOrder(OrderByArg.asc(0)));
        ColumnView best = fold(ranks, values.getRowCount(), RangeReductions::lesser);
        return work.gather(work.gatherInRange(values, order), best);
    }

    private static ColumnView lesser(Workspace work, ColumnView left, ColumnView right) {
        return work.own(work.binary(BinaryOp.LESS, left, right, DType.BOOL8).ifElse(left, right));
    }

    /** The first or the last value, by its place among those that are not NULL. */
    private ColumnView outermost(ColumnView values, boolean last) {
        ColumnView present = values;
        ColumnView from = starts;
        ColumnView to = ends;
        if (values.getNullCount() > 0) {
            ColumnView before = valuesBefore(values);
            present =
                    work.own(work.table(List.of(values)).filter(work.own(values.isNotNull())))
                            .getColumn(0);
            from = work.gatherInRange(before, starts);
            to = work.gatherInRange(before, ends);
        }
        return work.gather(
                present,
                work.replace(
                        last ? work.apply(BinaryOp.SUB, to, 1) : from,
                        work.binary(BinaryOp.EQUAL, from, to, DType.BOOL8),
                        present.getRowCount()));
    }

    /**
     * Each round holds the result of every block of one width, and gives a block to each range
     * whose length has that bit. Only two rounds are in memory at a time.
     */
    private ColumnView fold(ColumnView values, Object identity, Combiner combiner) {
        int rows = (int) values.getRowCount();
        long longest = work.magnitude(lengths).longValue();
        ColumnView positions = work.rowNumbers(rows + 1);
        ColumnView blocks =
                work.own(
                        ColumnVector.concatenate(
                                values, work.repeat(values.getType(), identity, 1)));
        ColumnView results = work.repeat(values.getType(), identity, count);
        try (Scope current = new Scope()) {
            for (long width = 1; width <= longest; width *= 2) {
                try (Scope previous = current.transfer()) {
                    Workspace round = current.own(new Workspace());
                    ColumnView next =
                            round.binary(
                                    BinaryOp.ADD,
                                    starts,
                                    round.apply(BinaryOp.BITWISE_AND, lengths, width - 1),
                                    DType.INT32);
                    ColumnView skips =
                            round.compare(
                                    BinaryOp.EQUAL,
                                    round.apply(BinaryOp.BITWISE_AND, lengths, width),
                                    0);
                    results =
                            combiner.apply(
                                    round,
                                    results,
                                    round.gatherInRange(blocks, round.replace(next, skips, rows)));
                    ColumnView neighbours =
                            round.replace(
                                    round.apply(BinaryOp.ADD, positions, width),
                                    round.compare(BinaryOp.GREATER, positions, rows - width),
                                    rows);
                    blocks = combiner.apply(round, blocks, round.gatherInRange(blocks, neighbours));
                }
            }
            return work.vector(results);
        }
    }
}
