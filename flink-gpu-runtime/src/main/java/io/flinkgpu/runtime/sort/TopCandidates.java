package io.flinkgpu.runtime.sort;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.step.RowNumbers;
import java.util.List;
import java.util.Set;

/**
 * Narrows the input of a top-N by its first key alone. A GPU sorts one column of integers by radix,
 * and several columns by comparing rows, which is far slower. So for {@code ORDER BY visits DESC,
 * url LIMIT 20}, only the URLs with at least as many visits as the twentieth are compared.
 */
final class TopCandidates {
    /** Fewer rows are sorted in about the time that it takes to narrow them. */
    static final int LEAST_ROWS = 1 << 14;

    private static final Set<PhysicalType> INTEGERS =
            Set.of(
                    PhysicalType.INT8,
                    PhysicalType.INT16,
                    PhysicalType.INT32,
                    PhysicalType.INT64,
                    PhysicalType.INT128);

    private TopCandidates() {}

    /**
     * Returns rows that include the first {@code count} in the order of the keys, for the caller to
     * close. Call it inside a retry.
     */
    static Batch of(Engine engine, Batch rows, List<SortKey> keys, long count) {
        int mostKept = rows.rowCount() / 2;
        if (keys.size() < 2
                || rows.rowCount() < LEAST_ROWS
                || count < 1
                || count > mostKept
                || !INTEGERS.contains(PhysicalType.of(rows.column(keys.get(0).column()).type()))) {
            return rows.retain();
        }
        SortKey first = keys.get(0);
        List<SortKey> byFirst = List.of(new SortKey(0, first.ascending(), first.nullsFirst()));
        try (Scope scope = new Scope()) {
            Batch values = scope.own(rows.select(first.column()));
            Batch order = scope.own(Batch.of(engine.sortOrder(values, byFirst)));
            Batch sorted = scope.own(engine.gather(values, order.column(0)));
            Batch last = scope.own(engine.slice(sorted, (int) count - 1, (int) count));
            Column end =
                    scope.own(engine.findBoundaries(sorted, last, FrameBoundary.after(byFirst)));
            int kept = (int) RowNumbers.download(engine, end)[0];
            return kept > mostKept
                    ? rows.retain()
                    : engine.gather(rows, scope.own(engine.slice(order, 0, kept)).column(0));
        }
    }
}
