package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.RowRange;
import org.apache.flink.annotation.Internal;

/**
 * The plan node for LIMIT and OFFSET without ORDER BY. It keeps a range of its rows, in the order
 * in which they come.
 */
@Internal
public record LimitNode(NodeHeader header, PlanNode input, RowRange range) implements UnaryNode {
    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new LimitNode(header, newInput, range);
    }

    @Override
    public Requirement requirement(int index) {
        return range.requirement();
    }

    @Override
    public Layout layout() {
        return inputLayout(0);
    }

    @Override
    public Usage inputUsage(int index, Usage output) {
        return output;
    }
}
