package io.flinkgpu.runtime.engine.cudf.aggregate;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.FloatKeys;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.List;
import java.util.function.Supplier;

/**
 * Merges partial means and squared deviations on the GPU, for the variance and standard deviation
 * functions. cuDF's own variance subtracts sums of squares, which cancels where the mean is large,
 * so this finds the means first.
 */
final class PooledVariance {
    private final Workspace work;
    private final Batch batch;
    private final int meanColumn;

    PooledVariance(Workspace work, Batch batch, int meanColumn) {
        this.work = work;
        this.batch = batch;
        this.meanColumn = meanColumn;
    }

    /** Rounding must not carry the mean outside the values, or equal ones would deviate from it. */
    Supplier<ColumnView> mean(AggregationPass aggregation) {
        if (batch.rowCount() == 0) {
            return () -> work.repeat(DType.FLOAT64, null, 1);
        }
        ColumnView sizes = sizes();
        ColumnView ordered = FloatKeys.ordered(work, column(0));
        Supplier<ColumnView> size = aggregation.sum(sizes);
        Supplier<ColumnView> sum = aggregation.sum(apply(BinaryOp.MUL, sizes, column(0)));
        Supplier<ColumnView> least = aggregation.minOrMax(ordered, true);
        Supplier<ColumnView> greatest = aggregation.minOrMax(ordered, false);
        return () ->
                clamp(
                        clamp(
                                apply(BinaryOp.DIV, sum.get(), size.get()),
                                BinaryOp.LESS,
                                least.get()),
                        BinaryOp.GREATER,
                        greatest.get());
    }

    private ColumnView clamp(ColumnView means, BinaryOp beyond, ColumnView orderedLimits) {
        ColumnView limits = FloatKeys.fromOrdered(work, orderedLimits, DType.FLOAT64);
        return work.own(work.binary(beyond, means, limits, DType.BOOL8).ifElse(limits, means));
    }

    Supplier<ColumnView> squares(AggregationPass aggregation) {
        if (batch.rowCount() == 0) {
            return mean(aggregation);
        }
        AggregationPass first = aggregation.newPassOverSameKeys();
        Supplier<ColumnView> means = mean(first);
        first.run();
        ColumnView groups = first.groupOfEachRow();
        ColumnView pooled = work.own(work.table(List.of(means.get())).gather(groups)).getColumn(0);
        ColumnView deviations = apply(BinaryOp.SUB, column(0), pooled);
        return aggregation.sum(
                apply(
                        BinaryOp.ADD,
                        column(1),
                        apply(BinaryOp.MUL, apply(BinaryOp.MUL, sizes(), deviations), deviations)));
    }

    private ColumnView sizes() {
        return work.cast(column(-1), DType.FLOAT64);
    }

    private ColumnView column(int afterMeans) {
        return CudfColumn.vector(batch.column(meanColumn + afterMeans));
    }

    private ColumnView apply(BinaryOp operator, ColumnView left, ColumnView right) {
        return work.binary(operator, left, right, DType.FLOAT64);
    }
}
