package io.flinkgpu.planner.stage;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.join.JoinPlan;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * What one plan node adds to the steps of its stage. It is nothing for a node that starts or ends
 * one.
 *
 * @param join not null for a join or a key filter, which has no other steps
 * @param hostExpressions the expressions that have no kernel, each with its reason
 */
@Internal
public record NodeSteps(
        List<StepFactory<Batch>> steps, @Nullable JoinPlan join, List<Reason> hostExpressions) {}
