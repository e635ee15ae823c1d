package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.origin.FlinkOrigin;
import io.flinkgpu.planner.plan.property.Layout;
import org.apache.flink.annotation.Internal;

/**
 * Ends a stage by turning batches into rows for a Flink operator. It keeps the {@link FlinkOrigin}
 * of its input, which says what distribution and order that operator expects.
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
