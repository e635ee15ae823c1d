package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.SortNode;
import io.flinkgpu.planner.plan.TruncateTimestampsNode;
import io.flinkgpu.planner.plan.property.SortOrder;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.List;

/**
 * Adds the sorts that Flink's plan did not need. Flink leaves out an ORDER BY if a merge join or a
 * sort aggregate already gives that order, and the GPU's joins and aggregates give none. So where a
 * GPU node passes its input's order on, this pass sorts that input as Flink's plan promised. {@link
 * SortInsertion} removes the sorts that turn out to be needless.
 */
final class PromisedOrder implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        return plan.rebuild(
                (node, inputs) ->
                        Plan.over(
                                node,
                                showsInputOrder(node)
                                        ? inputs.stream().map(PromisedOrder::sorted).toList()
                                        : inputs));
    }

    private static boolean showsInputOrder(PlanNode node) {
        return !(node instanceof FlinkOperator || node instanceof TruncateTimestampsNode)
                && node.origin().placement().keepsOrder();
    }

    private static PlanNode sorted(PlanNode input) {
        List<SortKey> order = input.origin().promised().usable().order();
        return order.isEmpty() ? input : new SortNode(input, SortOrder.binary(order), true);
    }
}
