package io.flinkgpu.planner.plan;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.plan.origin.FlinkNode;
import io.flinkgpu.planner.plan.origin.FlinkOrigin;
import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.SizeEstimate;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * A node that Flink's own operator runs.
 *
 * @param reason why it is not on the GPU, for EXPLAIN
 */
@Internal
public record FlinkOperator(NodeHeader header, List<PlanNode> inputs, FlinkNode node, Reason reason)
        implements PlanNode {
    /**
     * The reason of an exchange or sort that is there only because another Flink operator needs it.
     */
    public static final Reason SERVES_FLINK =
            Reason.secondary("it serves an operator that stays on Flink");

    /** The operator for a node as it is in Flink's plan. */
    public static FlinkOperator of(
            FlinkOrigin origin, SizeEstimate size, List<PlanNode> inputs, Reason reason) {
        return new FlinkOperator(
                new NodeHeader(NodeLabel.of(origin.node().name()), origin.rowType(), size, origin),
                inputs,
                origin.node(),
                reason);
    }

    @Override
    public PlanNode withInputs(List<PlanNode> newInputs) {
        return new FlinkOperator(header, newInputs, node, reason);
    }

    @Override
    public Layout layout() {
        return header.origin() == null
                ? Layout.unordered(Distribution.ANY)
                : origin().promised().usable();
    }

    /** Names the node and says why it stays. */
    public String describe() {
        return "%s(%s) stays on Flink: %s"
                .formatted(node.name(), String.join(", ", names()), reason);
    }
}
