package io.flinkgpu.planner.plan;

import org.apache.flink.annotation.Internal;

/**
 * Ends a stage by turning batches into rows for Flink. Its origin is that of the node whose rows it
 * gives.
 *
 * @param keepsPromise whether its consumer relies on the layout that Flink's plan promised
 */
@Internal
public record ToRowsNode(NodeHeader header, PlanNode input, boolean keepsPromise)
        implements UnaryNode {
    public ToRowsNode(PlanNode input, boolean keepsPromise) {
        this(input.header().withLabel(NodeLabel.of("GpuToRow")), input, keepsPromise);
    }

    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new ToRowsNode(header, newInput, keepsPromise);
    }

    @Override
    public Layout layout() {
        return input.layout();
    }

    @Override
    public boolean canFail() {
        return false;
    }
}
