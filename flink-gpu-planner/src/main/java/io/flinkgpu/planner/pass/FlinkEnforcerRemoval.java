package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import java.util.List;

/**
 * Removes the exchanges, sorts and runtime filters that Flink planned for a node that now runs on
 * the GPU. Such a node declares its own requirements.
 */
final class FlinkEnforcerRemoval implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        return plan.transformDown(
                node -> node instanceof FlinkOperator ? node : Plan.over(node, inputs(node)));
    }

    /** The nodes whose rows a node takes if it runs on the GPU. */
    static List<PlanNode> inputs(PlanNode node) {
        return node.inputs().stream()
                .map(input -> skip(input, node.origin().placement().keepsOrder()))
                .toList();
    }

    private static PlanNode skip(PlanNode input, boolean keepsOrder) {
        return switch (input.origin().node().kind()) {
            case EXCHANGE -> skip(input.inputs().get(0), keepsOrder);
            case RUNTIME_FILTER -> skip(input.inputs().get(1), keepsOrder);
            // A sort in one task may be the user's ORDER BY; a sort of partitions never is.
            case SORT ->
                    keepsOrder && input.origin().promised().isSingle()
                            ? input
                            : skip(input.inputs().get(0), keepsOrder);
            default -> input;
        };
    }
}
