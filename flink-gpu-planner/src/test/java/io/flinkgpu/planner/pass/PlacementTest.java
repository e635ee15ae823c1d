package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.all;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.join;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.options;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.TestPlans;
import io.flinkgpu.planner.plan.origin.FlinkNode;
import io.flinkgpu.planner.plan.origin.PlacementFacts;
import io.flinkgpu.planner.plan.spec.JoinType;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlacementTest {
    private static final PlanOptions ALWAYS =
            options(GpuOptions.Placement.ALWAYS, GpuOptions.Fallback.ALLOW, false);

    private static List<String> onFlink(PlanNode root, PlanOptions options) {
        return all(new Placement().apply(plan(root), options), FlinkOperator.class).stream()
                .map(operator -> operator.node().name() + ": " + operator.reason())
                .toList();
    }

    private static PlanNode aggregateOfRows(double gain) {
        return node("Aggregate", 1, "a")
                .gains(gain)
                .aggregate(node("Source", 100, "a").onFlink(), AggregateStep.Phase.COMPLETE);
    }

    @Test
    void anIslandHasToRepayTheRowsThatEnterAndLeaveIt() {
        assertThat(onFlink(aggregateOfRows(102), OPTIONS)).containsExactly("Source: a reason");
        assertThat(onFlink(aggregateOfRows(101), OPTIONS).get(0))
                .isEqualTo(
                        "Aggregate: it would not repay the conversions around it: it gains 101, and costs 101 to convert about 101 rows; set 'table.gpu.placement' to 'always' to run it on the GPU anyway");
        assertThat(onFlink(aggregateOfRows(101), ALWAYS)).containsExactly("Source: a reason");
    }

    @Test
    void aCalcThatDropsMostOfFlinksRowsStaysThere() {
        PlanNode calc = node("Calc", 10, "a").calc(node("Source", 100, "a").onFlink(), column(0));
        PlanNode root =
                node("Aggregate", 1, "a").gains(1000).aggregate(calc, AggregateStep.Phase.COMPLETE);

        assertThat(onFlink(root, OPTIONS))
                .hasSize(2)
                .first()
                .asString()
                .startsWith("Calc: it would not repay");
    }

    @Test
    void phasesWithTheirOwnBuffersGoTogether() {
        PlanNode exchange =
                node("Exchange", 10, "a")
                        .kind(FlinkNode.Kind.EXCHANGE)
                        .onFlink(node("Partial", 10, "a").onFlink(scan(10, "a")));
        PlanNode merge =
                node("Final", 10, "a")
                        .facts(new PlacementFacts(0, false, true, null, false, false, false))
                        .aggregate(exchange, AggregateStep.Phase.FINAL);

        assertThat(onFlink(merge, ALWAYS)).contains("Final: its other phase stays on Flink");
    }

    @Test
    void aJoinKeepsFlinksOrderOnlyIfItsStreamedRowsStartOnTheGpu() {
        PlacementFacts ordered =
                new PlacementFacts(
                        0,
                        false,
                        false,
                        new PlacementFacts.RowOrderNeed(
                                Reason.of("order"), PlacementFacts.OrderSupport.WITHIN_A_STAGE),
                        false,
                        false,
                        false);
        TestPlans.Spec left = node("Left", 10, "a").facts(ordered);
        TestPlans.Spec join = node("Join", 10, "a b").facts(ordered);

        assertThat(onFlink(join(join, JoinType.INNER, left.scan(), scan(1, "b")), ALWAYS))
                .isEmpty();
        assertThat(onFlink(join(join, JoinType.INNER, left.onFlink(), scan(1, "b")), ALWAYS))
                .contains("Join: order");
    }

    @Test
    void aNodeThatNeedsFlinksFusionTakesOnlyItsOwnStatementWithIt() {
        PlanNode fused =
                node("Join", 10, "a")
                        .facts(new PlacementFacts(0, false, false, null, true, false, false))
                        .onFlink(scan(10, "a"));

        Plan placed = new Placement().apply(plan(fused, scan(10, "b")), ALWAYS);

        assertThat(all(placed, ScanNode.class))
                .extracting(PlanNode::names)
                .containsExactly(List.of("b"));
    }

    @Test
    void aHandOffRefusesDecimalsOfVariableScale() {
        PlanNode rounding =
                node("Calc", 10, "a")
                        .facts(new PlacementFacts(0, false, false, null, false, true, false))
                        .calc(scan(10, "a"), column(0));
        PlanNode handOff =
                node("Sink", 10, "a").kind(FlinkNode.Kind.HAND_OFF).calc(rounding, column(0));

        assertThat(onFlink(rounding, ALWAYS)).hasSize(2);
        assertThatThrownBy(() -> onFlink(handOff, ALWAYS)).hasMessageContaining("Put a CAST");
    }
}
