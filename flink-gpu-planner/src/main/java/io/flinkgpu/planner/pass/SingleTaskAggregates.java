package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.AggregateNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.runtime.aggregate.AggregateStep;

/**
 * Merges an aggregate that is known to have few groups in one task. That takes no time, and a sort
 * or a limit after it then needs no further stage.
 */
final class SingleTaskAggregates implements Pass {
    private static final double FEW_GROUPS = 10_000;

    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        return plan.transformUp(
                node ->
                        node instanceof AggregateNode aggregate
                                        && aggregate.phase() == AggregateStep.Phase.FINAL
                                        && aggregate.size().isKnown()
                                        && aggregate.size().rows() <= FEW_GROUPS
                                        && aggregate.stateBytes() <= options.broadcastBytes()
                                ? aggregate.withOneTask()
                                : node);
    }
}
