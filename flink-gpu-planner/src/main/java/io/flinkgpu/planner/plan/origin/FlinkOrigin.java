package io.flinkgpu.planner.plan.origin;

import java.util.List;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

/**
 * What the translation has found out about one node of Flink's plan. Passes need these facts in
 * order to give Flink's answer, and to hand the node back to Flink.
 *
 * @param rowType that of Flink's node, which a partial aggregate on the GPU need not have
 * @param promised the distribution and order on which the consumers in Flink's plan may rely
 */
@Internal
public record FlinkOrigin(
        FlinkNode node,
        RowType rowType,
        FlinkLayout promised,
        FineColumns fineColumns,
        PlacementFacts placement) {
    /**
     * The timestamp columns that may hold finer digits than their type declares when Flink runs its
     * plan, as when a file gives a TIMESTAMP(3) microseconds.
     *
     * @param inputs for each input, the columns that still have such digits when the node works on
     *     them
     */
    public record FineColumns(List<Set<Integer>> inputs, Set<Integer> output) {}

    public boolean is(FlinkNode.Kind kind) {
        return node.kind() == kind;
    }
}
