package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.CopiedColumns;
import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.spec.StepSpec;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * The plan node for one phase of a GROUP BY or a global aggregate. Its output starts with the keys.
 *
 * @param canSkipGroups whether groups that nobody wants may be dropped before it without hiding an
 *     error
 * @param stateBytes about how much memory the state of all groups takes
 * @param inOneTask whether rows that have to be exchanged for it all go to one task
 */
@Internal
public record AggregateNode(
        NodeHeader header,
        PlanNode input,
        int[] keys,
        AggregateStep.Phase phase,
        List<StepSpec> steps,
        boolean canSkipGroups,
        double stateBytes,
        boolean inOneTask)
        implements UnaryNode {
    @Override
    public UnaryNode withInput(PlanNode newInput) {
        return new AggregateNode(
                header, newInput, keys, phase, steps, canSkipGroups, stateBytes, inOneTask);
    }

    public AggregateNode withOneTask() {
        return new AggregateNode(
                header, input, keys, phase, steps, canSkipGroups, stateBytes, true);
    }

    @Override
    public Requirement requirement(int index) {
        if (phase == AggregateStep.Phase.PARTIAL) {
            return Requirement.NONE;
        }
        return inOneTask
                ? Requirement.groupedBy(keys, Distribution.SINGLE)
                : Requirement.groupedBy(keys);
    }

    @Override
    public Layout layout() {
        return Layout.unordered(inputLayout(0).distribution().project(keys));
    }

    @Override
    public CopiedColumns copiedColumns() {
        return canSkipGroups ? new CopiedColumns(keys) : CopiedColumns.NONE;
    }
}
