package io.flinkgpu.planner.pass;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.origin.FlinkNode;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.api.TableException;

/**
 * Refuses a plan in which Flink runs more than sources, sinks and the sorts and exchanges that a
 * sink asks for, if {@code table.gpu.fallback} says so.
 */
final class FallbackCheck implements Pass {
    private static final Set<FlinkNode.Kind> ALLOWED =
            Set.of(FlinkNode.Kind.SOURCE, FlinkNode.Kind.SINK, FlinkNode.Kind.HAND_OFF);

    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        if (options.fallback() != GpuOptions.Fallback.FAIL) {
            return plan;
        }
        Graph<PlanNode> graph = plan.graph();
        List<String> fallbacks =
                graph.nodes().stream()
                        .filter(FlinkOperator.class::isInstance)
                        .map(FlinkOperator.class::cast)
                        .filter(operator -> !ALLOWED.contains(operator.node().kind()))
                        .filter(operator -> !servesOnlySinks(operator, graph))
                        .map(FlinkOperator::describe)
                        .toList();
        if (!fallbacks.isEmpty()) {
            throw new TableException(
                    String.format(
                            "'%s' is 'fail', and these nodes would stay on Flink's operators:%n  %s%nSet it to 'allow' to run them there.",
                            GpuOptions.FALLBACK.key(),
                            String.join(System.lineSeparator() + "  ", fallbacks)));
        }
        return plan;
    }

    /** A sink sorts its rows by partition, for one. The query's ORDER BY has another reason. */
    private static boolean servesOnlySinks(PlanNode node, Graph<PlanNode> graph) {
        return node instanceof FlinkOperator operator
                && operator.reason().equals(FlinkOperator.SERVES_FLINK)
                && !graph.consumers(node).isEmpty()
                && graph.consumers(node).stream()
                        .allMatch(
                                consumer ->
                                        consumer instanceof FlinkOperator next
                                                        && next.node().kind() == FlinkNode.Kind.SINK
                                                || servesOnlySinks(consumer, graph));
    }
}
