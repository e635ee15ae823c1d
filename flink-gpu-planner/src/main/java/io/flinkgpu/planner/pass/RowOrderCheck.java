package io.flinkgpu.planner.pass;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.origin.FlinkNode;
import io.flinkgpu.planner.plan.origin.PlacementFacts;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Tells {@link Placement} whether a GPU node would lose an order of rows on which the answer
 * depends. That follows from where the node's neighbours run, since an exchange between them deals
 * batches out to tasks.
 *
 * @param isOnGpu which nodes are still meant for the GPU
 */
record RowOrderCheck(Graph<PlanNode> graph, Predicate<PlanNode> isOnGpu) {
    Optional<Reason> fallbackReason(PlanNode node) {
        return need(node)
                .filter(need -> !keepsOrder(node, need.support()))
                .map(PlacementFacts.RowOrderNeed::reason);
    }

    private boolean keepsOrder(PlanNode node, PlacementFacts.OrderSupport support) {
        return switch (support) {
            case ALWAYS -> true;
            case NEVER -> false;
            case WITHIN_A_STAGE ->
                    (!graph.isShared(node) || ScanDuplication.isCheapToRepeat(node, isOnGpu))
                            && (!(node instanceof JoinNode join) || startsOnGpu(join.probe()));
        };
    }

    /** Rows from Flink's operators reach a join through an exchange. */
    private boolean startsOnGpu(PlanNode node) {
        if (need(node).isEmpty()
                || node.origin().is(FlinkNode.Kind.EXCHANGE)
                        && node.origin().promised().isSingle()) {
            return true;
        }
        return isOnGpu.test(node)
                && (node.inputs().isEmpty()
                        || startsOnGpu(node.inputs().get(Math.max(0, node.streamedInput()))));
    }

    private static Optional<PlacementFacts.RowOrderNeed> need(PlanNode node) {
        return Optional.ofNullable(node.origin().placement().rowOrder());
    }
}
