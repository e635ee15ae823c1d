package io.flinkgpu.planner.explain;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.FromRowsNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ToRowsNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;

/** Writes the section of EXPLAIN that tells what stays on the CPU, and why. */
@Internal
public final class PlacementSection {
    private PlacementSection() {}

    /**
     * @param hostExpressions gives the expressions of a GPU node that have no kernel, each with its
     *     reason
     */
    public static String of(Plan plan, Function<PlanNode, List<Reason>> hostExpressions) {
        List<String> lines = new ArrayList<>(List.of("", "== GPU Placement =="));
        int onGpu = 0;
        int onFlink = 0;
        int conversions = 0;
        for (PlanNode node : plan.graph().nodes()) {
            if (node instanceof FlinkOperator operator) {
                onFlink++;
                lines.add("* " + operator.describe());
            } else if (node instanceof FromRowsNode || node instanceof ToRowsNode) {
                conversions++;
            } else {
                onGpu++;
                for (Reason expression : hostExpressions.apply(node)) {
                    lines.add(
                            "* Flink's code inside "
                                    + node.header().label().name()
                                    + " evaluates "
                                    + expression);
                }
            }
        }
        lines.add(
                String.format(
                        "Nodes on the GPU: %d, on Flink: %d. Conversions: %d.",
                        onGpu, onFlink, conversions));
        return String.join(System.lineSeparator(), lines) + System.lineSeparator();
    }
}
