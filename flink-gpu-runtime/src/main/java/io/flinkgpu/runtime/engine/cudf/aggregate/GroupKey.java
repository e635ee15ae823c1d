package io.flinkgpu.runtime.engine.cudf.aggregate;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.FloatKeys;
import io.flinkgpu.runtime.engine.cudf.column.NestedViews;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * One key of a GROUP BY, and the columns by which cuDF groups in its place. A float is replaced by
 * its bits. A row is replaced by its fields, because cuDF compares nested values far more slowly.
 */
record GroupKey(ColumnView values, List<ColumnView> parts) {
    static GroupKey of(Workspace work, ColumnView values) {
        return new GroupKey(values, parts(work, values));
    }

    private static List<ColumnView> parts(Workspace work, ColumnView values) {
        if (!isRow(values)) {
            return List.of(FloatKeys.bits(work, values));
        }
        List<ColumnView> parts = new ArrayList<>();
        List<ColumnView> fields = NestedViews.children(values, work);
        if (values.getNullCount() > 0 || fields.isEmpty()) {
            // The fields under a NULL row may hold anything, and must not divide its group.
            ColumnView nulls = work.own(values.isNull());
            ColumnView rows =
                    work.replace(work.rowNumbers((int) values.getRowCount()), nulls, null);
            fields = fields.stream().map(field -> work.gather(field, rows)).toList();
            parts.add(nulls);
        }
        fields.forEach(field -> parts.addAll(parts(work, field)));
        return parts;
    }

    private static boolean isRow(ColumnView values) {
        return values.getType().equals(DType.STRUCT);
    }

    /**
     * Requests the key of each group.
     *
     * @param position that of the first part among the keys of the pass
     */
    Supplier<ColumnView> request(Workspace work, AggregationPass aggregation, int position) {
        return isRow(values)
                ? aggregation.firstOrLast(values, false)
                : () -> work.reinterpret(aggregation.groupKey(position), values.getType());
    }
}
