package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.TruncateTimestampsNode;
import io.flinkgpu.planner.plan.ValuesNode;
import io.flinkgpu.planner.plan.spec.Scalar;
import java.util.function.Predicate;

/**
 * Gives each consumer of a shared scan a scan of its own, together with the calcs above it. Reading
 * files again is quicker than holding what they gave, and each copy can then leave out other
 * columns and rows.
 */
final class ScanDuplication implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        Graph<PlanNode> graph = plan.graph();
        return plan.transformDown(
                node ->
                        Plan.over(
                                node,
                                node.inputs().stream()
                                        .map(
                                                input ->
                                                        graph.isShared(input)
                                                                        && isCheapToRepeat(
                                                                                input, any -> true)
                                                                ? copy(input)
                                                                : input)
                                        .toList()));
    }

    /**
     * @param isOnGpu which of the GPU nodes count as such, for a caller that is still deciding that
     */
    static boolean isCheapToRepeat(PlanNode node, Predicate<PlanNode> isOnGpu) {
        boolean repeatable =
                node instanceof ScanNode
                        || node instanceof ValuesNode
                        || node instanceof TruncateTimestampsNode
                        || node instanceof CalcNode calc
                                && calc.projection().expressions().stream()
                                        .allMatch(Scalar::canRepeat);
        return repeatable
                && isOnGpu.test(node)
                && node.inputs().stream().allMatch(input -> isCheapToRepeat(input, isOnGpu));
    }

    private static PlanNode copy(PlanNode node) {
        return node.withInputs(node.inputs().stream().map(ScanDuplication::copy).toList());
    }
}
