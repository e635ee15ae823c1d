package io.flinkgpu.planner.rule.base;

import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.plan.NodeHeader;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.origin.FlinkOrigin;
import io.flinkgpu.planner.plan.property.SizeEstimate;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * What a rule needs in order to translate one node.
 *
 * @param inputs the node's inputs, translated already
 * @param keepsRowOrder whether the node has to give its rows in the order of Flink's operator
 */
@Internal
public record Translation(
        Planning planning,
        List<PlanNode> inputs,
        FlinkOrigin origin,
        SizeEstimate size,
        boolean keepsRowOrder) {
    /** The only input. */
    public PlanNode input() {
        return inputs.get(0);
    }

    /** A header with the columns and the size of Flink's node. */
    public NodeHeader header(NodeLabel label) {
        return new NodeHeader(label, origin.rowType(), size, origin);
    }
}
