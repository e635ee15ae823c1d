package io.flinkgpu.planner.plan;

import java.util.List;
import org.apache.flink.annotation.Internal;

/** Starts a stage from literal rows, which the Flink node of its origin makes. */
@Internal
public record ValuesNode(NodeHeader header) implements PlanNode {
    @Override
    public List<PlanNode> inputs() {
        return List.of();
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return new ValuesNode(header);
    }

    @Override
    public Layout layout() {
        return origin().promised().usable();
    }

    @Override
    public boolean canFail() {
        return false;
    }
}
