package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Layout;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * The literal rows of a {@code VALUES} clause. Flink's own source makes the rows, and this node
 * starts a stage by turning them into batches.
 */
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
