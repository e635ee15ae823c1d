package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Layout;
import org.apache.flink.annotation.Internal;

/** Starts a stage by turning the rows of a Flink operator into batches. */
@Internal
public record FromRowsNode(NodeHeader header, PlanNode input) implements UnaryNode {
    public FromRowsNode(PlanNode input) {
        this(input.header().forAdded("RowToGpu"), input);
    }

    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new FromRowsNode(header, newInput);
    }

    @Override
    public Layout layout() {
        return input.layout();
    }

    @Override
    public boolean canFail() {
        return false;
    }

    @Override
    public int streamedInput() {
        return STARTS_STAGE;
    }
}
