package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.all;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.join;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.KeyFilterNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.TestPlans;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeyFiltersTest {
    private static final JoinStrategy BROADCAST = new JoinStrategy(1, true);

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
        assertThat(shape(filter(join(scan(1e6, "a"), small).withStrategy(BROADCAST))))
                .isEqualTo("Join(Scan, Scan)");
        assertThat(shape(filter(join(JoinType.LEFT, scan(1e6, "a"), small))))
                .isEqualTo("Join(Scan, Scan)");
    }

    @Test
    void followsTheKeysThroughAJoinUnlessItPadsThem() {
        assertThat(shape(filter(join(besideOthers(JoinType.LEFT), small).withStrategy(BROADCAST))))
                .isEqualTo("Join(Join(Aggregate(GpuKeyFilter(Scan, Scan)), Scan), Scan)");
        assertThat(shape(filter(join(besideOthers(JoinType.FULL), small).withStrategy(BROADCAST))))
                .doesNotContain("GpuKeyFilter");
    }

    private PlanNode besideOthers(JoinType type) {
        return join(type, groups, scan(1e6, "b"));
    }

    @Test
    void filtersBothLargeTablesByTheEarliestNodeWhoseSizeIsAGuess() {
        PlanNode having = filtered(node("Groups", 1e5, "k total").unknown(1).scan());
        Plan plan = filter(join(scan(1e6, "a"), join(scan(5e5, "b"), having)));

        assertThat(all(plan, KeyFilterNode.class))
                .hasSize(2)
                .allSatisfy(
                        filter -> {
                            assertThat(filter.rows()).isInstanceOf(ScanNode.class);
                            assertThat(filter.small()).isSameAs(having);
                            assertThat(filter.mostBytes()).isEqualTo(OPTIONS.broadcastBytes());
                        });
    }

    @Test
    void prefersAnEarlierSourceThatDropsAboutAsManyRows() {
        PlanNode later = join(node("Later", 9, "k x"), JoinType.LEFT, small, scan(100, "x"));
        Plan plan = filter(join(scan(1e6, "a"), later));

        assertThat(all(plan, KeyFilterNode.class))
                .singleElement()
                .extracting(KeyFilterNode::small)
                .isSameAs(small);
    }

    @Test
    void takesNoSourceFromInsideANodeThatAnotherReads() {
        PlanNode later = join(node("Later", 9, "k x"), JoinType.LEFT, small, scan(100, "x"));
        Plan plan = filter(project(later, 0), join(scan(1e6, "a"), later));

        assertThat(all(plan, KeyFilterNode.class))
                .singleElement()
                .extracting(KeyFilterNode::small)
                .isSameAs(later);
    }

    @Test
    void takesNoChanceOnASizeThatRestsOnStatisticsOrWithoutTheShuffleService() {
        PlanOptions copying =
                new PlanOptions(
                        OPTIONS.placement(), OPTIONS.fallback(), false, true, 1000, false, true);
        PlanNode having = filtered(node("Groups", 1e5, "k total").unknown(1).scan());

        assertThat(shape(filter(join(scan(1e6, "a"), filtered(scan(1e5, "k x"))))))
                .doesNotContain("GpuKeyFilter");
        assertThat(shape(new KeyFilters().apply(plan(join(scan(1e6, "a"), having)), copying)))
                .doesNotContain("GpuKeyFilter");
    }

    /** The first column of the rows that meet a condition on the second. */
    private static PlanNode filtered(PlanNode input) {
        return new CalcNode(
                node("Filter", input.size().rows() / 4, "k").header(),
                input,
                new Projection(List.of(column(0)), new TestPlans.Call(1, false, true)));
    }
}
