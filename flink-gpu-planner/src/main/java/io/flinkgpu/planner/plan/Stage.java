package io.flinkgpu.planner.plan;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * The GPU nodes that are fused into one Flink operator: everything from a scan, an exchange or
 * Flink's rows up to some node. The build sides of its joins are stages of their own.
 *
 * @param nodes in the order in which batches pass them
 */
@Internal
public record Stage(List<PlanNode> nodes) {
    public static Stage endingWith(PlanNode last) {
        Deque<PlanNode> nodes = new ArrayDeque<>(List.of(last));
        for (PlanNode node = last; node.streamedInput() != PlanNode.STARTS_STAGE; ) {
            node = node.inputs().get(node.streamedInput());
            nodes.push(node);
        }
        return new Stage(List.copyOf(nodes));
    }

    public PlanNode start() {
        return nodes.get(0);
    }

    /** The number of its joins and key filters. */
    public long joinCount() {
        return nodes.stream().filter(ProbingNode.class::isInstance).count();
    }

    public boolean canFail() {
        return nodes.stream().anyMatch(PlanNode::canFail);
    }

    /**
     * The column of the stage's start that a column of its end copies, or -1; see {@link
     * CopiedColumns}.
     */
    public int startColumn(int column) {
        int source = column;
        for (int i = nodes.size() - 1; i > 0; i--) {
            source = nodes.get(i).copiedColumns().source(source);
        }
        return source;
    }
}
