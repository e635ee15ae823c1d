package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.options;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.planner.plan.ExchangeNode;
import io.flinkgpu.planner.plan.FromRowsNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.property.Distribution;
import org.junit.jupiter.api.Test;

class SharedNodeExchangesTest {
    @Test
    void eachConsumerGetsTheDistributionOfTheSharedNode() {
        PlanNode shared = project(new ExchangeNode(scan(10, "a"), Distribution.hash(0)), 0);

        Plan plan =
                new SharedNodeExchanges()
                        .apply(
                                plan(
                                        project(shared, 0),
                                        new ExchangeNode(shared, Distribution.BROADCAST)),
                                OPTIONS);

        assertThat(shape(plan))
                .isEqualTo(
                        "Calc(hash[a](any(Calc(hash[a](Scan))))); broadcast(Calc(hash[a](Scan)))");
    }

    @Test
    void inAMixedClusterConvertedRowsLeaveTheirWorker() {
        Plan plan = plan(project(new FromRowsNode(node("Source", 10, "a").onFlink()), 0));

        assertThat(shape(new SharedNodeExchanges().apply(plan, OPTIONS)))
                .isEqualTo("Calc(RowToGpu(Source))");
        assertThat(
                        shape(
                                new SharedNodeExchanges()
                                        .apply(
                                                plan,
                                                options(
                                                        GpuOptions.Placement.COST,
                                                        GpuOptions.Fallback.ALLOW,
                                                        true))))
                .isEqualTo("Calc(any(RowToGpu(Source)))");
    }
}
