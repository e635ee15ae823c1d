package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.options;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.origin.FlinkNode;
import org.junit.jupiter.api.Test;

class FallbackCheckTest {
    @Test
    void namesEachOfFlinksOperatorsButSourcesAndSinks() {
        PlanNode source = node("Source", 10, "a").kind(FlinkNode.Kind.SOURCE).onFlink();
        Plan plan =
                plan(
                        node("Sink", 10, "a")
                                .kind(FlinkNode.Kind.SINK)
                                .onFlink(node("Match", 10, "a").onFlink(source)));

        assertThat(new FallbackCheck().apply(plan, OPTIONS)).isSameAs(plan);
        assertThatThrownBy(
                        () ->
                                new FallbackCheck()
                                        .apply(
                                                plan,
                                                options(
                                                        GpuOptions.Placement.COST,
                                                        GpuOptions.Fallback.FAIL,
                                                        false)))
                .hasMessageContaining("Match(a) stays on Flink: a reason")
                .message()
                .doesNotContain("Source", "Sink");
    }
}
