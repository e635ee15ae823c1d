package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.property.Usage;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** The plan node for UNION ALL. It starts a stage, and reads each input through an exchange. */
@Internal
public record UnionNode(NodeHeader header, List<PlanNode> inputs) implements PlanNode {
    @Override
    public PlanNode withInputs(List<PlanNode> newInputs) {
        return new UnionNode(header, newInputs);
    }

    @Override
    public Requirement requirement(int input) {
        return Requirement.exchangedTo(Distribution.ANY);
    }

    @Override
    public Layout layout() {
        return Layout.unordered(Distribution.ANY);
    }

    @Override
    public boolean canFail() {
        return false;
    }

    @Override
    public Usage inputUsage(int input, Usage output) {
        return output;
    }
}
