package io.flinkgpu.runtime.engine.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.Sorting;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.BigIntType;

/** Finds the boundaries of window frames in sorted rows on the GPU, by binary search. */
final class BoundarySearch {
    private BoundarySearch() {}

    static Column sequence(long first, int rowCount) {
        try (Workspace work = new Workspace()) {
            return work.export(
                    new BigIntType(),
                    rowCount == 0
                            ? work.repeat(DType.INT64, 0, 0)
                            : work.own(
                                    ColumnVector.sequence(
                                            work.scalar(DType.INT64, first), rowCount)));
        }
    }

    static Column find(Batch source, Batch rows, FrameBoundary boundary) {
        int keyCount = boundary.keys().size();
        try (Workspace work = new Workspace()) {
            if (keyCount == 0 || source.rowCount() == 0 || rows.rowCount() == 0) {
                return work.export(
                        CudfTypes.ROW_NUMBER,
                        work.repeat(
                                DType.INT32,
                                boundary.after() ? source.rowCount() : 0,
                                rows.rowCount()));
            }
            List<ColumnView> sorted = new ArrayList<>();
            List<Sorting.Part> sought = new ArrayList<>();
            for (int i = 0; i < keyCount; i++) {
                SortKey key = boundary.keys().get(i);
                ColumnView fixed = CudfColumn.vector(source.column(key.column()));
                ColumnView moved = CudfColumn.vector(rows.column(key.column()));
                boolean shifts = i == keyCount - 1 && boundary.shift() != 0;
                if (shifts || !fixed.getType().equals(moved.getType())) {
                    fixed = work.wide(source.column(key.column()));
                    moved = work.wide(rows.column(key.column()));
                }
                if (shifts) {
                    fixed = integers(work, fixed);
                    moved = work.apply(BinaryOp.ADD, integers(work, moved), boundary.shift());
                }
                Sorting.parts(work, key, fixed).forEach(part -> sorted.add(part.values()));
                sought.addAll(Sorting.parts(work, key, moved));
            }
            boolean[] descending = new boolean[sought.size()];
            boolean[] nullIsSmallest = new boolean[sought.size()];
            for (int i = 0; i < sought.size(); i++) {
                descending[i] = sought.get(i).descending();
                nullIsSmallest[i] = sought.get(i).nullIsSmallest();
            }
            Table values = work.table(sought.stream().map(Sorting.Part::values).toList());
            Table table = work.table(sorted);
            return CudfColumn.wrap(
                    CudfTypes.ROW_NUMBER,
                    boundary.after()
                            ? table.upperBound(nullIsSmallest, values, descending)
                            : table.lowerBound(nullIsSmallest, values, descending));
        }
    }

    /** Integers of 64 or 128 bits. */
    private static ColumnView integers(Workspace work, ColumnView column) {
        return column.getType().isDecimalType()
                ? work.unscaled(column)
                : work.cast(column, DType.INT64);
    }
}
