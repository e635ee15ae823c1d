package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.property.SortOrder;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.RowRange;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** The plan node for ORDER BY with a LIMIT. It keeps the first rows of that order. */
@Internal
public record TopNNode(NodeHeader header, PlanNode input, List<SortKey> keys, RowRange range)
        implements UnaryNode {
    /** Flink's top-N compares no key by its bits. */
    public SortOrder order() {
        return new SortOrder(keys, 0);
    }

    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new TopNNode(header, newInput, keys, range);
    }

    @Override
    public Requirement requirement(int index) {
        return range.requirement();
    }

    @Override
    public Layout layout() {
        return new Layout(inputLayout(0).distribution(), keys);
    }

    @Override
    public Usage inputUsage(int index, Usage output) {
        return output.and(Usage.ofColumns(order().columns()));
    }
}
