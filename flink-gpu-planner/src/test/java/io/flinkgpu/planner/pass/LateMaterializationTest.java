package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.all;
import static io.flinkgpu.planner.plan.TestPlans.ascending;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.TestPlans;
import io.flinkgpu.planner.plan.TopNNode;
import io.flinkgpu.planner.plan.spec.RowRange;
import java.util.List;
import org.junit.jupiter.api.Test;

class LateMaterializationTest {
    private static Plan top(PlanNode input, long count) {
        return new LateMaterialization()
                .apply(
                        plan(
                                new TopNNode(
                                        input.header().forAdded("TopN"),
                                        input,
                                        ascending(1),
                                        new RowRange(0, count, false))),
                        OPTIONS);
    }

    @Test
    void aScanOfTheKeysAloneFiltersTheWideScan() {
        Plan plan = top(scan(1000, "a b c d"), 10);

        assertThat(shape(plan)).isEqualTo("TopN(GpuKeyFilter(Scan, GpuTopN(GpuTopN(Scan))))");
        assertThat(all(plan, ScanNode.class).get(1).names()).containsExactly("b");
    }

    @Test
    void doesNotPayForANarrowOrSmallTableOrForManyRows() {
        assertThat(
                        List.of(
                                top(scan(1000, "a b c"), 10),
                                top(scan(50, "a b c d"), 10),
                                top(scan(1000, "a b c d"), 1001)))
                .extracting(TestPlans::shape)
                .containsOnly("TopN(Scan)");
    }

    @Test
    void hidesNoErrorOfACalc() {
        PlanNode failing =
                node("Calc", 1000, "x b")
                        .calc(scan(1000, "a b c d"), new TestPlans.Call(0, true, true), column(1));

        assertThat(shape(top(failing, 10))).isEqualTo("TopN(Calc(Scan))");
    }
}
