package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.origin.FlinkLayout;
import io.flinkgpu.planner.plan.origin.FlinkNode;
import org.junit.jupiter.api.Test;

class RowConversionsTest {
    @Test
    void convertsAtEveryBorderAndAtTheRoot() {
        Plan plan = plan(project(node("Match", 10, "a").onFlink(scan(10, "a")), 0));

        assertThat(shape(new RowConversions().apply(plan, OPTIONS)))
                .isEqualTo("GpuToRow(Calc(RowToGpu(Match(GpuToRow(Scan)))))");
    }

    @Test
    void aGpuNodeGetsEachRowOfABroadcastUnionOnce() {
        PlanNode broadcast =
                node("Exchange", 10, "a")
                        .kind(FlinkNode.Kind.EXCHANGE)
                        .promises(FlinkLayout.Kind.BROADCAST)
                        .onFlink(node("Source", 10, "a").onFlink());
        PlanNode union =
                node("Union", 20, "a")
                        .promises(FlinkLayout.Kind.BROADCAST)
                        .onFlink(broadcast, broadcast);

        assertThat(shape(new RowConversions().apply(plan(project(union, 0)), OPTIONS)))
                .isEqualTo("GpuToRow(Calc(RowToGpu(Union(Source, Source))))");
    }
}
