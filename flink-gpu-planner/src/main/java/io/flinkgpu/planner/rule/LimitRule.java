package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.sort.LimitStep;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLimit;

/**
 * Keeps a number of rows: in each task, or in all. Flink's limit takes all its input, and so meets
 * every error in it. This one ends its stage's work early only where that hides none.
 */
final class LimitRule implements Rule<BatchPhysicalLimit> {
    @Override
    public String name() {
        return "limit";
    }

    @Override
    public Class<BatchPhysicalLimit> nodeClass() {
        return BatchPhysicalLimit.class;
    }

    @Override
    public boolean keepsOrder() {
        return true;
    }

    @Override
    public Optional<String> fallbackReason(BatchPhysicalLimit limit, Planning planning) {
        return Optional.empty();
    }

    @Override
    public double gain(BatchPhysicalLimit limit, Planning planning) {
        return 0;
    }

    @Override
    public GpuNode convert(BatchPhysicalLimit limit, Conversion conversion) {
        GpuNode input =
                limit.isGlobal() ? conversion.input(limit, 0).single() : conversion.input(limit, 0);
        StepFactory<Batch> step =
                new LimitStep.Factory(
                        limit.isGlobal() ? RowRange.of(limit).offset() : 0,
                        RowRange.of(limit).end(),
                        input.stageSoFar().stream()
                                .map(GpuNode::stagePart)
                                .noneMatch(StagePart::canFail));
        return conversion.replace(
                limit,
                GpuNode.Label.like("GpuLimit", limit),
                new StagePart.Steps(List.of(step)),
                List.of(input),
                input.layout());
    }
}
