package io.flinkgpu.runtime.engine.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.OutOfBoundsPolicy;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.RowPairs;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.List;

/**
 * Lists on the GPU the pairs of rows that a join tests without a hash table, as for a cross join.
 */
final class NestedLoopPairs {
    private NestedLoopPairs() {}

    static RowPairs crossJoin(int probeRows, int buildRows) {
        int count = Math.multiplyExact(probeRows, buildRows);
        try (Workspace work = new Workspace()) {
            ColumnVector numbers = work.rowNumbers(count);
            if (count == 0) {
                return export(work, numbers, numbers);
            }
            return export(
                    work,
                    work.apply(BinaryOp.DIV, numbers, buildRows),
                    work.apply(BinaryOp.MOD, numbers, buildRows));
        }
    }

    static RowPairs candidatePairs(Column starts, Column ends, int skipped, int count) {
        if (starts.rowCount() == 0) {
            return crossJoin(0, 0);
        }
        try (Workspace work = new Workspace()) {
            RowPairs all = work.own(crossJoin(starts.rowCount(), count));
            ColumnView ranges = CudfColumn.vector(all.probe());
            ColumnView turns = work.apply(BinaryOp.ADD, CudfColumn.vector(all.build()), skipped);
            Table bounds =
                    work.own(
                            work.table(List.of(CudfColumn.vector(starts), CudfColumn.vector(ends)))
                                    .gather(ranges, OutOfBoundsPolicy.DONT_CHECK));
            ColumnView start = bounds.getColumn(0);
            ColumnView end = bounds.getColumn(1);
            ColumnView depths = work.apply(BinaryOp.SHIFT_RIGHT, turns, 1);
            ColumnView fromStart = work.binary(BinaryOp.ADD, start, depths, DType.INT32);
            ColumnView fromEnd =
                    work.apply(
                            BinaryOp.SUB, work.binary(BinaryOp.SUB, end, depths, DType.INT32), 1);
            ColumnView odd = work.cast(work.apply(BinaryOp.BITWISE_AND, turns, 1), DType.BOOL8);
            ColumnView within =
                    work.binary(
                            BinaryOp.LESS,
                            turns,
                            work.binary(BinaryOp.SUB, end, start, DType.INT32),
                            DType.BOOL8);
            Table kept =
                    work.own(
                            work.table(List.of(ranges, work.own(odd.ifElse(fromEnd, fromStart))))
                                    .filter(within));
            return export(work, kept.getColumn(0), kept.getColumn(1));
        }
    }

    static RowPairs export(Workspace work, ColumnVector probe, ColumnVector build) {
        return new RowPairs(
                work.export(CudfTypes.ROW_NUMBER, probe), work.export(CudfTypes.ROW_NUMBER, build));
    }
}
