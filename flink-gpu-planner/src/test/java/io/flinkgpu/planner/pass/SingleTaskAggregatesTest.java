package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.ascending;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.SortNode;
import io.flinkgpu.planner.plan.property.SortOrder;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import org.junit.jupiter.api.Test;

class SingleTaskAggregatesTest {
    private static boolean isSingle(double groups, AggregateStep.Phase phase) {
        return new SingleTaskAggregates()
                .apply(
                        plan(node("Aggregate", groups, "a").aggregate(scan(1e6, "a"), phase)),
                        OPTIONS)
                .roots()
                .get(0)
                .layout()
                .isSingle();
    }

    @Test
    void onlyASmallMergeRunsInOneTask() {
        assertThat(isSingle(250, AggregateStep.Phase.FINAL)).isTrue();
        assertThat(isSingle(251, AggregateStep.Phase.FINAL)).isFalse();
        assertThat(isSingle(250, AggregateStep.Phase.COMPLETE)).isFalse();
    }

    @Test
    void anyAggregateOfFewRowsDoesIfASortFollows() {
        assertThat(sorted(31)).isEqualTo("GpuSort(Calc(Aggregate(single(Scan))))");
        assertThat(sorted(32)).isEqualTo("GpuSort(single(Calc(Aggregate(hash[a](Scan)))))");
        assertThat(rewrite(groups(31))).isEqualTo("Calc(Aggregate(hash[a](Scan)))");
    }

    private static PlanNode groups(double rows) {
        return project(
                node("Aggregate", rows, "a")
                        .aggregate(scan(rows, "a"), AggregateStep.Phase.COMPLETE),
                0);
    }

    private static String sorted(double rows) {
        return rewrite(new SortNode(groups(rows), SortOrder.binary(ascending(0)), true));
    }

    private static String rewrite(PlanNode root) {
        return shape(
                new ExchangeInsertion()
                        .apply(new SingleTaskAggregates().apply(plan(root), OPTIONS), OPTIONS));
    }
}
