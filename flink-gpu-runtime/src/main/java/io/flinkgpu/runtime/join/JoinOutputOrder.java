package io.flinkgpu.runtime.join;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.RowPairs;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Says in which order a join gives its rows, for queries whose result shows Flink's order. All but
 * {@link #ANY} follow the order of the probe rows, and differ in how they list the partners of one
 * row. Such a join divides its build side only if that does not fit in the engine at all, and then
 * loses the order, as Flink's does when it spills.
 */
@Internal
public enum JoinOutputOrder {
    ANY,
    /** As in Flink's nested-loop join. */
    EARLIEST_PARTNER_FIRST,
    /** As in Flink's hash join on one key that fits a long. */
    LATEST_PARTNER_FIRST;

    /**
     * The output for one probe batch, put in this order.
     *
     * @param output the rows of the pairs, then those of the probe rows that come out alone
     * @param alone the mask of those probe rows, or null if the join gives none
     */
    Batch arrange(List<Batch> output, RowPairs pairs, @Nullable Column alone, Engine engine) {
        try (Scope scope = new Scope()) {
            Batch numbers = scope.own(pairs.toBatch());
            Batch rows = output.get(0);
            if (alone != null) {
                Batch all = scope.own(scope.own(engine.crossJoin(alone.rowCount(), 1)).toBatch());
                numbers =
                        scope.own(
                                engine.concatenate(
                                        List.of(numbers, scope.own(engine.filter(all, alone)))));
                rows = scope.own(engine.concatenate(output));
            }
            SortKey partners =
                    new SortKey(RowPairs.BY_BUILD.column(), this == EARLIEST_PARTNER_FIRST, true);
            return engine.gather(
                    rows,
                    scope.own(engine.sortOrder(numbers, List.of(RowPairs.BY_PROBE, partners))));
        }
    }
}
