package io.flinkgpu.runtime.engine.cudf.column;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.OutOfBoundsPolicy;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Computes on the GPU the order in which a batch's rows are sorted. */
@Internal
public final class Sorting {
    private Sorting() {}

    /**
     * Sorts rows by an INT32 that is neither negative nor NULL, and keeps the order of ties. With
     * the row's number in its lower half, the key is still one integer, which cuDF sorts by radix.
     */
    public static Table stablyByFirstColumn(Workspace work, Table rows) {
        try (Workspace scratch = new Workspace()) {
            WordColumn keys = scratch.own(new WordColumn(rows.getColumn(0)));
            keys.apply(BinaryOp.SHIFT_LEFT, Integer.SIZE)
                    .xor(scratch.own(new WordColumn(scratch.rowNumbers((int) rows.getRowCount()))));
            ColumnView order =
                    scratch.own(scratch.table(List.of(keys.column())).sortOrder(OrderByArg.asc(0)));
            return work.own(rows.gather(order, OutOfBoundsPolicy.DONT_CHECK));
        }
    }

    public static Column order(Batch batch, List<SortKey> keys) {
        try (Workspace work = new Workspace()) {
            if (keys.isEmpty() || batch.rowCount() <= 1) {
                return work.export(CudfTypes.ROW_NUMBER, work.rowNumbers(batch.rowCount()));
            }
            List<ColumnView> columns = new ArrayList<>();
            List<OrderByArg> orders = new ArrayList<>();
            for (SortKey key : keys) {
                for (Part part :
                        parts(
                                work,
                                key,
                                FloatKeys.ordered(
                                        work, CudfColumn.vector(batch.column(key.column()))))) {
                    orders.add(
                            part.descending()
                                    ? OrderByArg.desc(columns.size(), part.nullIsSmallest())
                                    : OrderByArg.asc(columns.size(), part.nullIsSmallest()));
                    columns.add(part.values());
                }
            }
            return CudfColumn.wrap(
                    CudfTypes.ROW_NUMBER,
                    work.table(columns).sortOrder(orders.toArray(OrderByArg[]::new)));
        }
    }

    /** A column to order by, in cuDF's terms. */
    public record Part(ColumnView values, boolean descending, boolean nullIsSmallest) {}

    /**
     * What gives a key's order. cuDF places the NULLs inside a nested value as it does a NULL
     * value, and inside they must be the least. So a flag may have to place the NULL values first.
     */
    public static List<Part> parts(Workspace work, SortKey key, ColumnView values) {
        boolean nullIsSmallest = key.nullsFirst() == key.ascending();
        if (nullIsSmallest || !values.getType().isNestedType()) {
            return List.of(new Part(values, !key.ascending(), nullIsSmallest));
        }
        return List.of(
                new Part(work.own(values.isNull()), !key.ascending(), true),
                new Part(values, !key.ascending(), true));
    }
}
