package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Usage;
import org.apache.flink.annotation.Internal;

/**
 * The plan node that moves batches between tasks. It ends the stage of its input and starts the
 * next, which waits until all the input has been written.
 */
@Internal
public record ExchangeNode(NodeHeader header, PlanNode input, Distribution target)
        implements UnaryNode {
    public ExchangeNode(PlanNode input, Distribution target) {
        this(input.header().forAdded("GpuExchange"), input, target);
    }

    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new ExchangeNode(header, newInput, target);
    }

    @Override
    public Layout layout() {
        return input.layout().afterExchange(target);
    }

    @Override
    public boolean canFail() {
        return false;
    }

    @Override
    public Usage inputUsage(int index, Usage output) {
        return output.and(Usage.ofColumns(target.columns()));
    }

    @Override
    public int streamedInput() {
        return STARTS_STAGE;
    }
}
