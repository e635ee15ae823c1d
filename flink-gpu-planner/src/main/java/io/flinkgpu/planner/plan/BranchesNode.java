package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.spec.Projection;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * The plan node for a UNION ALL whose inputs all filter and project the same node. It computes them
 * in that node's stage, without an exchange.
 */
@Internal
public record BranchesNode(NodeHeader header, PlanNode input, List<Branch> branches)
        implements UnaryNode {
    /** A projection whose rows the union lists a number of times. It is evaluated once. */
    public record Branch(Projection projection, int copies) {}

    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new BranchesNode(header, newInput, branches);
    }

    @Override
    public Layout layout() {
        return Layout.unordered(input.layout().isSingle() ? Distribution.SINGLE : Distribution.ANY);
    }
}
