package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.TestPlans;
import io.flinkgpu.planner.plan.origin.FlinkLayout;
import io.flinkgpu.planner.plan.origin.FlinkNode;
import org.junit.jupiter.api.Test;

class FlinkEnforcerRemovalTest {
    private static String rewrite(TestPlans.Spec consumer, FlinkLayout.Kind sorted) {
        PlanNode exchange =
                node("Exchange", 10, "a").kind(FlinkNode.Kind.EXCHANGE).onFlink(scan(10, "a"));
        PlanNode sort =
                node("Sort", 10, "a")
                        .kind(FlinkNode.Kind.SORT)
                        .promises(sorted, 0)
                        .onFlink(exchange);
        return shape(
                new FlinkEnforcerRemoval().apply(plan(consumer.calc(sort, column(0))), OPTIONS));
    }

    @Test
    void onlyASortOfAllRowsStaysAndOnlyWhereItsOrderShows() {
        assertThat(rewrite(node("Calc", 10, "a").keepsOrder(), FlinkLayout.Kind.SINGLE))
                .isEqualTo("Calc(Sort(Exchange(Scan)))");
        assertThat(rewrite(node("Calc", 10, "a").keepsOrder(), FlinkLayout.Kind.PARTITIONED))
                .isEqualTo("Calc(Scan)");
        assertThat(rewrite(node("Calc", 10, "a"), FlinkLayout.Kind.SINGLE)).isEqualTo("Calc(Scan)");
    }

    @Test
    void aRuntimeFilterGoesWithItsBuildSide() {
        PlanNode filter =
                node("Filter", 10, "a")
                        .kind(FlinkNode.Kind.RUNTIME_FILTER)
                        .onFlink(node("Builder", 1, "f").onFlink(), scan(10, "a"));

        assertThat(shape(new FlinkEnforcerRemoval().apply(plan(project(filter, 0)), OPTIONS)))
                .isEqualTo("Calc(Scan)");
    }
}
