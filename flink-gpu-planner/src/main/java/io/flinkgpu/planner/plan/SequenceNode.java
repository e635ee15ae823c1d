package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Layout;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Several GPU nodes that replace one of Flink's, held together until it is settled where they run.
 *
 * @param parts from first to last. Each takes the rows of the one before it, whatever input it was
 *     made with
 */
@Internal
public record SequenceNode(NodeHeader header, PlanNode input, List<UnaryNode> parts)
        implements UnaryNode {
    /** The last part, over the others and this node's input. */
    public PlanNode unfold() {
        PlanNode last = input;
        for (UnaryNode part : parts) {
            last = part.withInput(last);
        }
        return last;
    }

    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new SequenceNode(header, newInput, parts);
    }

    @Override
    public Layout layout() {
        return unfold().layout();
    }
}
