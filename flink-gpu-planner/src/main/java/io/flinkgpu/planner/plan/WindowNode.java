package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.StepSpec;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Runs steps that keep the input's columns and the order of its rows, and may append columns. OVER
 * windows, ranks and time windows are such nodes.
 *
 * @param needs the partitioning and order in which the steps have to get the rows
 * @param readColumns the input columns that the steps look at
 */
@Internal
public record WindowNode(
        NodeHeader header,
        PlanNode input,
        Requirement needs,
        List<StepSpec> steps,
        int[] readColumns)
        implements UnaryNode {
    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new WindowNode(header, newInput, needs, steps, readColumns);
    }

    @Override
    public Requirement requirement(int index) {
        return needs;
    }

    @Override
    public Layout layout() {
        return inputLayout(0);
    }

    @Override
    public Usage inputUsage(int index, Usage output) {
        return output.columns(0, input.width()).and(Usage.ofColumns(readColumns));
    }
}
