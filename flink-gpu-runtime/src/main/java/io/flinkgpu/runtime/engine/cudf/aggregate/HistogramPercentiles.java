package io.flinkgpu.runtime.engine.cudf.aggregate;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.Percentile;
import io.flinkgpu.runtime.engine.cudf.column.BinarySearches;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.FloatKeys;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.Sorting;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Computes PERCENTILE on the GPU from a histogram for each group. It sorts the entries of all
 * histograms by group and value, and finds each {@link Percentile} by a search in the running
 * totals of their counts.
 */
@Internal
public final class HistogramPercentiles {
    private static final LogicalType RESULT = new DoubleType();

    private final ColumnView rows;

    /** For each sorted entry, its row, and the counts in that row up to and with its own. */
    private final List<ColumnView> reached;

    /** The sorted values, as {@link FloatKeys#ordered} gives them. */
    private final ColumnView values;

    /** For each row, the sum of its counts; NULL unless that is positive. */
    private final ColumnView totals;

    private HistogramPercentiles(Workspace work, ListColumn histograms) {
        rows = work.rowNumbers(histograms.rowCount());
        ColumnView owners = work.vector(histograms.parentRows());
        ColumnView keys = FloatKeys.ordered(work, work.child(histograms.elements(), 0));
        // Two sorts by one integer each are radix sorts, and far quicker than one sort by both.
        Table byValue =
                work.own(
                        work.table(List.of(owners, keys, work.child(histograms.elements(), 1)))
                                .orderBy(OrderByArg.asc(1)));
        Table sorted =
                histograms.rowCount() == 1 ? byValue : Sorting.stablyByFirstColumn(work, byValue);
        values = sorted.getColumn(1);

        // The sum of all rows may wrap, which its differences undo.
        ColumnView through = work.own(sorted.getColumn(2).prefixSum());
        ColumnView before = work.binary(BinaryOp.SUB, through, sorted.getColumn(2), DType.INT64);
        ColumnView ofEarlierRows = work.gather(before, work.gather(histograms.starts(), owners));
        ColumnView running = work.binary(BinaryOp.SUB, through, ofEarlierRows, DType.INT64);
        reached = List.of(owners, running);

        ColumnView sizes = histograms.sizes();
        ColumnView ends = work.binary(BinaryOp.ADD, histograms.starts(), sizes, DType.INT32);
        ColumnView lasts =
                work.replace(
                        work.apply(BinaryOp.SUB, ends, 1),
                        work.compare(BinaryOp.EQUAL, sizes, 0),
                        null);
        ColumnView sums = work.gather(running, lasts);
        totals = work.replace(sums, work.compare(BinaryOp.LESS_EQUAL, sums, 0), null);
    }

    public static Batch of(Column histograms, List<Double> fractions) {
        int rowCount = histograms.rowCount();
        try (Workspace work = new Workspace()) {
            ColumnVector maps = CudfColumn.vector(histograms);
            if (rowCount == 0 || work.child(maps, 0).getRowCount() == 0) {
                return Batch.build(
                        fractions.size(),
                        rowCount,
                        i -> work.export(RESULT, work.nulls(RESULT, rowCount)));
            }
            HistogramPercentiles sorted =
                    new HistogramPercentiles(work, new ListColumn(work, maps));
            return Batch.build(fractions.size(), rowCount, i -> sorted.at(fractions.get(i)));
        }
    }

    /** Each operation is a pass of its own, so that none is fused and rounded otherwise. */
    private Column at(double fraction) {
        try (Workspace work = new Workspace()) {
            ColumnView steps = work.cast(work.apply(BinaryOp.SUB, totals, 1), DType.FLOAT64);
            ColumnVector position =
                    work.apply(BinaryOp.ADD, work.apply(BinaryOp.MUL, steps, fraction), 1);
            ColumnView lower = work.own(position.floor());
            ColumnView higher = work.own(position.ceil());
            ColumnView lowerKey = valueAt(work, lower);
            ColumnView higherKey = valueAt(work, higher);
            ColumnView lowerValue = FloatKeys.fromOrdered(work, lowerKey, DType.FLOAT64);
            ColumnView higherValue = FloatKeys.fromOrdered(work, higherKey, DType.FLOAT64);
            ColumnView between =
                    work.binary(
                            BinaryOp.ADD,
                            weigh(work, lowerValue, higher, position),
                            weigh(work, higherValue, position, lower),
                            DType.FLOAT64);
            ColumnView same = work.binary(BinaryOp.EQUAL, lowerKey, higherKey, DType.BOOL8);
            // Where a row has no total, the position is NULL, and so is the interpolation.
            ColumnView exact =
                    work.binary(
                            BinaryOp.LOGICAL_AND, same, work.own(totals.isNotNull()), DType.BOOL8);
            return work.export(RESULT, work.own(exact.ifElse(lowerValue, between)));
        }
    }

    private static ColumnView weigh(
            Workspace work, ColumnView value, ColumnView upper, ColumnView lower) {
        return work.binary(
                BinaryOp.MUL,
                work.binary(BinaryOp.SUB, upper, lower, DType.FLOAT64),
                value,
                DType.FLOAT64);
    }

    private ColumnView valueAt(Workspace work, ColumnView position) {
        ColumnView rank =
                work.binary(
                        BinaryOp.NULL_MIN, work.cast(position, DType.INT64), totals, DType.INT64);
        return work.gather(
                values,
                BinarySearches.countBelow(
                        work, reached, List.of(rows, work.replaceNulls(rank, 0))));
    }
}
