package io.flinkgpu.planner.explain;

import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.union;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.FromRowsNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ToRowsNode;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlacementSectionTest {
    @Test
    void listsWhatIsOnTheCpuAndCountsASharedNodeOnce() {
        PlanNode shared = new FromRowsNode(node("Source", 10, "a b").onFlink());
        Plan plan = plan(new ToRowsNode(union(shared, project(shared, 0, 1)), true));

        String section =
                PlacementSection.of(
                        plan,
                        node ->
                                node instanceof CalcNode
                                        ? List.of(Reason.of("a: no kernel"))
                                        : List.of());

        assertThat(section.lines())
                .containsExactly(
                        "",
                        "== GPU Placement ==",
                        "* Source(a, b) stays on Flink: a reason",
                        "* Flink's code inside Calc evaluates a: no kernel",
                        "Nodes on the GPU: 2, on Flink: 1. Conversions: 2.");
    }
}
