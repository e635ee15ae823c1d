package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.aggregate.AggregateStep;
import org.junit.jupiter.api.Test;

class SingleTaskAggregatesTest {
    private static boolean isSingle(double groups, AggregateStep.Phase phase) {
        return new SingleTaskAggregates()
                .apply(
                        plan(node("Aggregate", groups, "a").aggregate(scan(1e6, "a"), phase)),
                        OPTIONS)
                .roots()
                .get(0)
                .layout()
                .isSingle();
    }

    @Test
    void onlyASmallMergeRunsInOneTask() {
        assertThat(isSingle(250, AggregateStep.Phase.FINAL)).isTrue();
        assertThat(isSingle(251, AggregateStep.Phase.FINAL)).isFalse();
        assertThat(isSingle(250, AggregateStep.Phase.COMPLETE)).isFalse();
    }
}
