package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.join;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.ExchangeNode;
import io.flinkgpu.planner.plan.FromRowsNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.Stage;
import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import io.flinkgpu.runtime.stage.JoinStageOperator;
import org.junit.jupiter.api.Test;

class ExchangeInsertionTest {
    private static final JoinStrategy BROADCAST = new JoinStrategy(1, true);

    private static Plan distribute(PlanNode root) {
        return new ExchangeInsertion().apply(plan(root), OPTIONS);
    }

    @Test
    void anAggregateOnAJoinsKeyNeedsNoExchangeOfItsOwn() {
        PlanNode root =
                node("Aggregate", 10, "c")
                        .aggregate(
                                project(join(scan(10, "a b"), scan(10, "c")), 2),
                                AggregateStep.Phase.COMPLETE);

        assertThat(shape(distribute(root)))
                .isEqualTo("Aggregate(Calc(Join(hash[a](Scan), hash[c](Scan))))");
    }

    @Test
    void aBuildSideFollowsAProbeSideThatIsInOneTask() {
        assertThat(
                        shape(
                                distribute(
                                        join(
                                                new ExchangeNode(
                                                        scan(10, "a"), Distribution.SINGLE),
                                                scan(10, "b")))))
                .isEqualTo("Join(single(Scan), single(Scan))");
    }

    @Test
    void flinksRowsNeverWaitForABuildSide() {
        PlanNode rows = new FromRowsNode(node("Source", 10, "a").onFlink());

        assertThat(shape(distribute(join(rows, scan(10, "b")).withStrategy(BROADCAST))))
                .isEqualTo("Join(any(RowToGpu(Source)), broadcast(Scan))");
    }

    @Test
    void aStageEndsWhenItHasAllTheJoinsThatItCanHold() {
        PlanNode root = scan(10, "a");
        for (int i = 0; i <= JoinStageOperator.MAX_JOINS; i++) {
            root = join(root, scan(10, "b" + i)).withStrategy(BROADCAST);
        }

        assertThat(Stage.endingWith(distribute(root).roots().get(0)).joinCount()).isEqualTo(1);
    }
}
