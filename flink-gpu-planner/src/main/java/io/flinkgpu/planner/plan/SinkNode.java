package io.flinkgpu.planner.plan;

import io.flinkgpu.adapter.BatchSink;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Requirement;
import org.apache.flink.annotation.Internal;

/**
 * Ends the plan by giving batches to a table's writer or to the user's code.
 *
 * @param needs how the writer has to get the rows, such as one of the table's partitions after
 *     another
 */
@Internal
public record SinkNode(NodeHeader header, PlanNode input, BatchSink<?> sink, Requirement needs)
        implements UnaryNode {
    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new SinkNode(header, newInput, sink, needs);
    }

    @Override
    public Requirement requirement(int index) {
        return needs;
    }

    @Override
    public Layout layout() {
        return inputLayout(0);
    }
}
