package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.all;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.join;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.TestPlans;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.Scalar;
import java.util.List;
import org.junit.jupiter.api.Test;

class ColumnPruningTest {
    private static Plan prune(PlanNode... roots) {
        return new ColumnPruning().apply(plan(roots), OPTIONS);
    }

    @Test
    void prunesThroughCalcsAndGivesTheScanTheFilter() {
        Scalar filter = new TestPlans.Call(3, false, true);
        PlanNode calc =
                new CalcNode(
                        node("Calc", 10, "a c").header(),
                        scan(10, "a b c d"),
                        new Projection(List.of(column(0), column(2)), filter));

        Plan pruned = prune(project(calc, 1));

        assertThat(all(pruned, ScanNode.class).get(0).columns()).containsExactly(2, 3);
        assertThat(all(pruned, ScanNode.class).get(0).filters()).containsExactly(filter);
        assertThat(all(pruned, CalcNode.class).get(1).projection())
                .isEqualTo(new Projection(List.of(column(0)), new TestPlans.Call(1, false, true)));
    }

    @Test
    void keepsAnUnreadColumnThatCanFail() {
        PlanNode failing =
                node("Calc", 10, "a x")
                        .calc(scan(10, "a b"), column(0), new TestPlans.Call(1, true, true));

        assertThat(all(prune(project(failing, 0)), CalcNode.class).get(1).names())
                .containsExactly("a", "x");
    }

    @Test
    void prunesAJoinUnlessItIsShared() {
        PlanNode join = join(scan(10, "a b"), scan(10, "c d"));

        assertThat(all(prune(project(join, 3)), JoinNode.class).get(0).output()).containsExactly(3);
        assertThat(all(prune(project(join, 3), project(join, 1)), JoinNode.class))
                .singleElement()
                .isSameAs(join);
    }
}
