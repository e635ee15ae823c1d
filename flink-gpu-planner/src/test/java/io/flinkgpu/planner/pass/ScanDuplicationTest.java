package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.all;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.union;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.TestPlans;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScanDuplicationTest {
    private static List<ScanNode> scans(boolean canRepeat) {
        PlanNode shared =
                node("Calc", 10, "x").calc(scan(10, "a"), new TestPlans.Call(0, false, canRepeat));
        return all(
                new ScanDuplication().apply(plan(union(shared, shared)), OPTIONS), ScanNode.class);
    }

    @Test
    void copiesAScanWithItsCalcUnlessAFunctionCouldTell() {
        assertThat(scans(true)).hasSize(2);
        assertThat(scans(false)).hasSize(1);
    }
}
