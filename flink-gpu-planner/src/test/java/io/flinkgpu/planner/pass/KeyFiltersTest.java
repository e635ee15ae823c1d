package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.join;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.TestPlans;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import org.junit.jupiter.api.Test;

class KeyFiltersTest {
    private final PlanNode small = scan(10, "k");
    private final PlanNode groups =
            node("Aggregate", 1e5, "a").aggregate(scan(1e6, "a"), AggregateStep.Phase.COMPLETE);

    private static Plan filter(PlanNode... roots) {
        return new KeyFilters().apply(plan(roots), OPTIONS);
    }

    @Test
    void filtersRowsBeforeAnExchangeAndComputesTheSmallSideOnce() {
        Plan plan = filter(join(scan(1e6, "a"), small));

        assertThat(shape(plan)).isEqualTo("Join(GpuKeyFilter(Scan, Scan), Scan)");
        assertThat(plan.graph().isShared(small)).isTrue();
    }

    @Test
    void filtersRowsBeforeAnAggregate() {
        assertThat(shape(filter(join(project(groups, 0), small))))
                .isEqualTo("Join(Calc(Aggregate(GpuKeyFilter(Scan, Scan))), Scan)");
    }

    @Test
    void hidesNoRowFromAnotherConsumerOrFromACallThatCanFail() {
        PlanNode failing =
                node("Calc", 1e5, "a x").calc(groups, column(0), new TestPlans.Call(0, true, true));

        assertThat(shape(filter(join(groups, small), project(groups, 0))))
                .doesNotContain("GpuKeyFilter");
        assertThat(shape(filter(join(failing, small)))).doesNotContain("GpuKeyFilter");
    }

    @Test
    void leavesABroadcastJoinAndAnOuterSideAlone() {
        assertThat(
                        shape(
                                filter(
                                        join(scan(1e6, "a"), small)
                                                .withStrategy(new JoinStrategy(1, true)))))
                .isEqualTo("Join(Scan, Scan)");
        assertThat(shape(filter(join(JoinType.LEFT, scan(1e6, "a"), small))))
                .isEqualTo("Join(Scan, Scan)");
    }
}
