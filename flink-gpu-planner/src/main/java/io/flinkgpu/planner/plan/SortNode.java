package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.CopiedColumns;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.property.SortOrder;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * The plan node for ORDER BY, and for a sort that another node requires.
 *
 * @param global whether all rows are sorted in one task, and not those of each task by themselves
 */
@Internal
public record SortNode(NodeHeader header, PlanNode input, SortOrder order, boolean global)
        implements UnaryNode {
    /** A sort that a pass adds. */
    public SortNode(PlanNode input, SortOrder order, boolean global) {
        this(
                input.header()
                        .forAdded("")
                        .withLabel(label("GpuSort", order.keys(), input.names())),
                input,
                order,
                global);
    }

    /** The label of a node that orders columns of these names. */
    public static NodeLabel label(String name, List<SortKey> keys, List<String> columnNames) {
        return NodeLabel.of(name)
                .withNames(
                        "orderBy",
                        keys.stream()
                                .map(
                                        key ->
                                                columnNames.get(key.column())
                                                        + (key.ascending() ? " ASC" : " DESC"))
                                .toList());
    }

    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new SortNode(header, newInput, order, global);
    }

    @Override
    public Requirement requirement(int index) {
        return global ? Requirement.SINGLE : Requirement.NONE;
    }

    @Override
    public Layout layout() {
        return requirement(0).sortedBy(order).applyTo(input.layout());
    }

    @Override
    public CopiedColumns copiedColumns() {
        return new CopiedColumns(ColumnNumbers.all(width()));
    }

    @Override
    public Usage inputUsage(int index, Usage output) {
        return output.and(Usage.ofColumns(order.columns()));
    }
}
