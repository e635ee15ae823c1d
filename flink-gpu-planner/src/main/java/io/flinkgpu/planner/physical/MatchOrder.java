package io.flinkgpu.planner.physical;

import io.flinkgpu.runtime.join.JoinOutputOrder;
import java.util.Arrays;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.codegen.LongHashJoinGenerator;
import org.apache.flink.table.planner.plan.nodes.exec.spec.JoinSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalHashJoin;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Tells in which order one of Flink's broadcast joins lists the matches of a streamed row. */
@Internal
public final class MatchOrder {
    private MatchOrder() {}

    /**
     * Empty for Flink's general hash table, which lists the earliest match first only until a
     * bucket overflows.
     *
     * @param build 0 if the left input is broadcast, 1 if the right one is
     */
    public static Optional<JoinOutputOrder> of(Join join, int build) {
        RelNode side = join.getInput(build);

        if (!(join instanceof BatchPhysicalHashJoin hash) || !join.getJoinType().projectsRight()) {
            return Optional.of(JoinOutputOrder.EARLIEST_PARTNER_FIRST);
        }
        JoinSpec spec = hash.joinSpec();
        int[] keys = build == 0 ? spec.getLeftKeys() : spec.getRightKeys();
        RowType keyType =
                RowType.of(
                        Arrays.stream(keys)
                                .mapToObj(ColumnTypes.of(side)::get)
                                .toArray(LogicalType[]::new));
        boolean known =
                LongHashJoinGenerator.support(hash.hashJoinType(), keyType, spec.getFilterNulls())
                        || UniqueKeys.hold(side, ImmutableBitSet.of(keys));
        return known ? Optional.of(JoinOutputOrder.LATEST_PARTNER_FIRST) : Optional.empty();
    }
}
