package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.TestPlans;
import io.flinkgpu.planner.plan.origin.FlinkLayout;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import org.junit.jupiter.api.Test;

class PromisedOrderTest {
    private static String rewrite(TestPlans.Spec consumer, FlinkLayout.Kind distribution) {
        PlanNode sortAggregate =
                node("Aggregate", 10, "a")
                        .promises(distribution, 0)
                        .aggregate(scan(10, "a"), AggregateStep.Phase.COMPLETE);
        return shape(
                new PromisedOrder().apply(plan(consumer.calc(sortAggregate, column(0))), OPTIONS));
    }

    @Test
    void sortsOnlyWhereTheOrderOfAllRowsCanShow() {
        assertThat(rewrite(node("Calc", 10, "a").keepsOrder(), FlinkLayout.Kind.SINGLE))
                .isEqualTo("Calc(GpuSort(Aggregate(Scan)))");
        assertThat(rewrite(node("Calc", 10, "a").keepsOrder(), FlinkLayout.Kind.PARTITIONED))
                .isEqualTo("Calc(Aggregate(Scan))");
        assertThat(rewrite(node("Calc", 10, "a"), FlinkLayout.Kind.SINGLE))
                .isEqualTo("Calc(Aggregate(Scan))");
    }
}
