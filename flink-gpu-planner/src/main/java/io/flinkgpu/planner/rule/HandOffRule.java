package io.flinkgpu.planner.rule;

import io.flinkgpu.handoff.HandOffSink;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.StagePart;
import java.util.Optional;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSink;

/** Gives batches to the user's consumer. */
final class HandOffRule implements Rule<BatchPhysicalSink> {
    @Override
    public String name() {
        return "hand-off";
    }

    @Override
    public Class<BatchPhysicalSink> nodeClass() {
        return BatchPhysicalSink.class;
    }

    @Override
    public boolean concerns(BatchPhysicalSink sink) {
        return sink.tableSink() instanceof HandOffSink;
    }

    @Override
    public Optional<String> fallbackReason(BatchPhysicalSink sink, Planning planning) {
        return Optional.empty();
    }

    @Override
    public boolean runsOnFlink() {
        return false;
    }

    @Override
    public double gain(BatchPhysicalSink sink, Planning planning) {
        return Double.POSITIVE_INFINITY;
    }

    @Override
    public boolean keepsOrder() {
        return true;
    }

    @Override
    public GpuNode convert(BatchPhysicalSink sink, Conversion conversion) {
        GpuNode input = conversion.input(sink, 0);
        return input.then(
                GpuNode.Label.of("GpuHandOff"),
                new StagePart.Sink((HandOffSink<?>) sink.tableSink()),
                input.layout());
    }
}
