package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.property.Usage;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Tells each scan which columns, and which fields inside them, the statement looks at. Flink prunes
 * no field of a nested column of files, and no column below UNNEST or a table function.
 *
 * <p>The plan keeps its types, and what is not read is NULL. Such NULLs never reach one of Flink's
 * operators, since those count as looking at everything.
 */
final class UsedColumns implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        Graph<PlanNode> graph = plan.graph();
        Map<PlanNode, Usage> known = new IdentityHashMap<>();
        return plan.transformUp(
                node ->
                        node instanceof ScanNode scan
                                ? scan.withUsage(usage(scan, graph, known))
                                : node);
    }

    private static Usage usage(PlanNode node, Graph<PlanNode> graph, Map<PlanNode, Usage> known) {
        Usage usage = known.get(node);
        if (usage == null) {
            usage = graph.consumers(node).isEmpty() ? Usage.WHOLE : Usage.SHAPE;
            for (PlanNode consumer : graph.consumers(node)) {
                for (int input = 0; input < consumer.inputs().size(); input++) {
                    if (consumer.inputs().get(input) == node) {
                        usage =
                                usage.and(
                                        consumer.inputUsage(input, usage(consumer, graph, known)));
                    }
                }
            }
            known.put(node, usage);
        }
        return usage;
    }
}
