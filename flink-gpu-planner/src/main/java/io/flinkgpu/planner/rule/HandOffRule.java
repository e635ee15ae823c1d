package io.flinkgpu.planner.rule;

import io.flinkgpu.handoff.HandOffSink;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.FlinkNodes;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.SinkNode;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.base.Translation;
import java.util.Optional;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSink;

/** Translates the sink that gives batches to the user's code. */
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
        return FlinkNodes.isHandOff(sink);
    }

    @Override
    public Optional<Reason> fallbackReason(BatchPhysicalSink sink, Planning planning) {
        return Optional.empty();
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
    public PlanNode translate(BatchPhysicalSink sink, Translation translation) {
        return new SinkNode(
                translation
                        .header(NodeLabel.of("GpuHandOff"))
                        .withRowType(ColumnTypes.rowType(sink.getInput())),
                translation.input(),
                (HandOffSink<?>) sink.tableSink(),
                Requirement.NONE);
    }
}
