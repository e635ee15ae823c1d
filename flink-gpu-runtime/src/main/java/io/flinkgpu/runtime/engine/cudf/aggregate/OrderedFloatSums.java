package io.flinkgpu.runtime.engine.cudf.aggregate;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.RollingAggregation;
import ai.rapids.cudf.Table;
import ai.rapids.cudf.WindowOptions;
import io.flinkgpu.runtime.engine.cudf.column.BinarySearches;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.List;

/**
 * Adds each group's floats in the order of the rows, as Flink does. Over one small file Flink gives
 * the same sum on every run, so the plugin has to give that sum too, down to the last digit. cuDF's
 * aggregation adds in whatever order its threads arrive, but one thread adds up a rolling window
 * from first row to last. So this sorts the rows by group, and sets the nth row's window on the nth
 * group.
 */
final class OrderedFloatSums {
    private final Workspace work;
    private final int groupCount;
    private final ColumnView order;
    private final WindowOptions windows;

    /**
     * @param aggregation which has run, on at least one row
     */
    OrderedFloatSums(Workspace work, AggregationPass aggregation) {
        this.work = work;
        this.groupCount = aggregation.groupCount();
        ColumnView groups = aggregation.groupOfEachRow();
        int rowCount = (int) groups.getRowCount();
        ColumnVector rows = work.rowNumbers(rowCount);
        Table sorted =
                work.own(
                        work.table(List.of(groups, rows))
                                .orderBy(OrderByArg.asc(0), OrderByArg.asc(1)));
        this.order = sorted.getColumn(1);

        ColumnView sortedGroups = sorted.getColumn(0);
        ColumnView starts = BinarySearches.countBelow(work, List.of(sortedGroups), List.of(rows));
        ColumnView ends = BinarySearches.countUpTo(work, sortedGroups, rows);
        ColumnView nextRows = work.apply(BinaryOp.ADD, rows, 1);
        this.windows =
                work.own(
                        WindowOptions.builder()
                                .minPeriods(1)
                                .window(
                                        work.binary(BinaryOp.SUB, nextRows, starts, DType.INT32),
                                        work.binary(BinaryOp.SUB, ends, nextRows, DType.INT32))
                                .build());
    }

    /** Starts from 0.0, and gives NULL for a group without values. */
    ColumnView of(ColumnView values) {
        ColumnView sorted = work.gather(values, order);
        return work.own(
                work.own(sorted.rollingWindow(RollingAggregation.sum(), windows))
                        .subVector(0, groupCount));
    }
}
