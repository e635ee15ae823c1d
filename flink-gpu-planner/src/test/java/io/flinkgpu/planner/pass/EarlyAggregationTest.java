package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.INT;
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

import io.flinkgpu.planner.plan.AggregateNode;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.TestPlans;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.StepSpec;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import io.flinkgpu.runtime.engine.Reduction;
import java.util.List;
import org.apache.flink.table.types.logical.DoubleType;
import org.junit.jupiter.api.Test;

/** Groups sales by the name of their shop. */
class EarlyAggregationTest {
    private static final String UNCHANGED = "Aggregate(Calc(Join(Sales, Scan)))";
    private static final String EARLY = "Aggregate(Calc(Join(GpuAggregate(Sales), Scan)))";
    private static final Reduction SUM = new Reduction(Reduction.Kind.SUM, 1, INT);
    private static final Reduction COUNT_ROWS = new Reduction(Reduction.Kind.COUNT_ROWS, -1, INT);

    private static JoinNode salesOf(double shops, JoinType type) {
        PlanNode sales = node("Sales", 1e6, "shop amount").distinct(0, shops).scan();
        return join(type, sales, scan(shops, "id name")).withStrategy(new JoinStrategy(1, true));
    }

    /** The name and the amount. */
    private static PlanNode named(JoinType type) {
        return project(salesOf(100, type), 3, 1);
    }

    private static AggregateNode aggregate(PlanNode input, Reduction... reductions) {
        int[] keys = {0};
        StepSpec copy =
                new StepSpec.Project(Projection.identity(input.types()), "a value", input.types());
        StepSpec group =
                new StepSpec.Run(
                        new AggregateStep.Factory(
                                AggregateStep.Phase.PARTIAL,
                                input.types(),
                                keys,
                                List.of(reductions)));
        return new AggregateNode(
                node("Aggregate", 100, "name total").header(),
                input,
                keys,
                AggregateStep.Phase.PARTIAL,
                List.of(copy, group, copy),
                true,
                800,
                false);
    }

    private static Plan rewrite(PlanNode... roots) {
        return new EarlyAggregation().apply(plan(roots), OPTIONS);
    }

    @Test
    void groupsByTheJoinKeyFirstAndMergesTheSubtotals() {
        Plan plan = rewrite(aggregate(named(JoinType.INNER), COUNT_ROWS, SUM));
        List<AggregateNode> aggregates = all(plan, AggregateNode.class);

        assertThat(shape(plan)).isEqualTo(EARLY);
        assertThat(aggregates.get(1).keys()).containsExactly(0);
        assertThat(aggregates.get(1).phase()).isEqualTo(AggregateStep.Phase.PARTIAL);
        assertThat(all(plan, JoinNode.class).get(0).output()).containsExactly(4, 1, 2);
        assertThat(
                        ((AggregateStep.Factory)
                                        ((StepSpec.Run) aggregates.get(0).steps().get(0)).step())
                                .reductions())
                .containsExactly(
                        new Reduction(Reduction.Kind.SUM_FROM_ZERO, 1, INT),
                        new Reduction(Reduction.Kind.SUM, 2, INT));
    }

    @Test
    void followsTheExchangeOfAPartitionedJoin() {
        JoinNode join = salesOf(100, JoinType.INNER).withStrategy(new JoinStrategy(1, false));
        Plan plan =
                new ExchangeInsertion()
                        .apply(rewrite(aggregate(project(join, 3, 1), SUM)), OPTIONS);

        assertThat(shape(plan))
                .isEqualTo(
                        "Aggregate(Calc(Join(GpuAggregate(hash[shop](Sales)), hash[id](Scan))))");
    }

    @Test
    void leavesRowsWhoseKeysHardlyRepeat() {
        assertThat(shape(rewrite(aggregate(project(salesOf(1e6, JoinType.INNER), 3, 1), SUM))))
                .isEqualTo(UNCHANGED);
    }

    @Test
    void countsNoRowsOfASideThatIsPadded() {
        assertThat(shape(rewrite(aggregate(named(JoinType.FULL), SUM)))).isEqualTo(EARLY);
        assertThat(shape(rewrite(aggregate(named(JoinType.FULL), COUNT_ROWS))))
                .isEqualTo(UNCHANGED);
    }

    @Test
    void leavesWhatDependsOnTheOrderOfTheRows() {
        assertThat(
                        shape(
                                rewrite(
                                        aggregate(
                                                named(JoinType.INNER),
                                                new Reduction(Reduction.Kind.FIRST, 1, INT)))))
                .isEqualTo(UNCHANGED);
        assertThat(
                        shape(
                                rewrite(
                                        aggregate(
                                                named(JoinType.INNER),
                                                new Reduction(
                                                        Reduction.Kind.SUM, 1, new DoubleType())))))
                .isEqualTo(UNCHANGED);
    }

    @Test
    void movesAnArgumentBelowTheJoinUnlessItCanFail() {
        assertThat(shape(rewrite(aggregate(computed(false), SUM)))).isEqualTo(EARLY);
        assertThat(shape(rewrite(aggregate(computed(true), SUM)))).isEqualTo(UNCHANGED);
    }

    private static PlanNode computed(boolean canFail) {
        return node("Calc", 1e6, "name net")
                .calc(
                        salesOf(100, JoinType.INNER),
                        column(3),
                        new TestPlans.Call(1, canFail, true));
    }

    @Test
    void leavesAJoinThatAnotherNodeReads() {
        JoinNode join = salesOf(100, JoinType.INNER);

        assertThat(shape(rewrite(aggregate(project(join, 3, 1), SUM), project(join, 0))))
                .doesNotContain("GpuAggregate");
    }
}
