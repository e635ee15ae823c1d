package io.flinkgpu.planner.stage;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.join.JoinPlan;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The compiled steps that one plan node adds to its stage. A node that only starts or ends a stage
 * has none.
 *
 * @param join not null for a join or a key filter, which has no other steps
 * @param hostExpressions the expressions that have no kernel, each with its reason
 */
@Internal
public record NodeSteps(
        List<StepFactory<Batch>> steps, @Nullable JoinPlan join, List<Reason> hostExpressions) {}
