package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.SequenceNode;

/**
 * Replaces each {@link SequenceNode} with its parts, once it is settled that they run on the GPU.
 */
final class SequenceUnfolding implements Pass {
    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        return plan.transformUp(
                node -> node instanceof SequenceNode sequence ? sequence.unfold() : node);
    }
}
