package io.flinkgpu.runtime.engine.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.UnnestSpec;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Implements UNNEST on the GPU: it gives a row for each element of a column of arrays, multisets or
 * maps.
 */
final class Unnester {
    private Unnester() {}

    /** As {@link Engine#unnest}. */
    static Optional<Batch> unnest(
            Column collections, UnnestSpec plan, boolean numbered, int mostRows) {
        List<LogicalType> types = new ArrayList<>(plan.wantedTypes());
        if (numbered) {
            types.add(0, CudfTypes.ROW_NUMBER);
        }
        try (Workspace work = new Workspace()) {
            if (collections.rowCount() == 0) {
                return Optional.of(
                        export(
                                work,
                                types,
                                types.stream().map(type -> work.nulls(type, 0)).toList(),
                                0));
            }
            ListColumn lists = new ListColumn(work, CudfColumn.vector(collections));
            if (plan.collectionType().is(LogicalTypeRoot.MULTISET)) {
                ColumnView counts = copies(work, lists);
                if (lists.elementCount() > 0
                        && work.own(counts.sum(DType.INT64)).getLong() > mostRows) {
                    return Optional.empty();
                }
                lists = lists.field(0).repeat(counts);
            }
            if (plan.dropsNullElements() && lists.elements().getNullCount() > 0) {
                lists = lists.filter(work.own(lists.elements().isNotNull()));
            }
            ListColumn rows = plan.keepsEmpty() ? indexesOrOnePastTheEnd(work, lists) : lists;
            if (rows.elementCount() > mostRows) {
                return Optional.empty();
            }
            List<ColumnView> columns = new ArrayList<>();
            if (numbered) {
                columns.add(rows.parentRows());
            }
            for (int wanted : plan.wanted()) {
                if (lists.elementCount() == 0) {
                    columns.add(work.nulls(plan.elementTypes().get(wanted), rows.elementCount()));
                } else {
                    ColumnView part = part(work, lists, plan, wanted);
                    columns.add(plan.keepsEmpty() ? work.gather(part, rows.elements()) : part);
                }
            }
            return Optional.of(export(work, types, columns, rows.elementCount()));
        }
    }

    /** How often a multiset has each of its elements. */
    private static ColumnView copies(Workspace work, ListColumn multisets) {
        ColumnView counts = work.replaceNulls(work.child(multisets.elements(), 1), 0);
        return multisets.elementCount() == 0
                ? counts
                : work.replace(counts, work.compare(BinaryOp.LESS, counts, 0), 0);
    }

    /** The indexes of each list's elements. A list without any has one index, of no element. */
    private static ListColumn indexesOrOnePastTheEnd(Workspace work, ListColumn lists) {
        ColumnView sizes = work.replaceNulls(lists.sizes(), 0);
        ColumnView isEmpty = work.compare(BinaryOp.EQUAL, sizes, 0);
        return ListColumn.ranges(
                work,
                work.replace(lists.starts(), isEmpty, lists.elementCount()),
                work.replace(sizes, isEmpty, 1));
    }

    private static ColumnView part(Workspace work, ListColumn lists, UnnestSpec plan, int column) {
        if (plan.isOrdinality(column)) {
            return work.apply(BinaryOp.ADD, lists.positions(), 1);
        }
        return plan.spreadsFields() ? work.child(lists.elements(), column) : lists.elements();
    }

    private static Batch export(
            Workspace work, List<LogicalType> types, List<? extends ColumnView> columns, int rows) {
        return Batch.build(types.size(), rows, i -> work.export(types.get(i), columns.get(i)));
    }
}
