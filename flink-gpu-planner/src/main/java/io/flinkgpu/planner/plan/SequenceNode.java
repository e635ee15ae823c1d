package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Layout;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Groups the GPU nodes that together replace one of Flink's, as for a group window, so that they
 * are placed as one. A pass then replaces it with its parts.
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
