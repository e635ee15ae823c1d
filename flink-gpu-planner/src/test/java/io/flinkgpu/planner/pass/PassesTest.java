package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.ascending;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.join;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.ExchangeNode;
import io.flinkgpu.planner.plan.FlinkOperator;
import io.flinkgpu.planner.plan.FromRowsNode;
import io.flinkgpu.planner.plan.Graph;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.TestPlans;
import io.flinkgpu.planner.plan.ToRowsNode;
import io.flinkgpu.planner.plan.UnionNode;
import io.flinkgpu.planner.plan.WindowNode;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.property.SortOrder;
import io.flinkgpu.planner.plan.spec.JoinType;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Runs all the passes on random plans that share nodes, and checks what stages rely on. */
class PassesTest {
    private static PlanNode randomPlan(SplittableRandom random) {
        List<PlanNode> nodes = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            double rows = Math.pow(10, random.nextInt(1, 7));
            TestPlans.Spec spec = node("Node" + i, rows, "a b").gains(rows * random.nextInt(4));
            if (i < 3) {
                nodes.add(spec.scan());
                continue;
            }
            PlanNode input = nodes.get(random.nextInt(i / 2, i));
            PlanNode other = nodes.get(random.nextInt(i));
            nodes.add(
                    switch (random.nextInt(7)) {
                        case 0 ->
                                spec.calc(
                                        input,
                                        column(1),
                                        new TestPlans.Call(0, random.nextBoolean(), true));
                        case 1 -> spec.aggregate(input, AggregateStep.Phase.FINAL);
                        case 2 -> spec.onFlink(input);
                        case 3 -> new UnionNode(spec.header(), List.of(input, other));
                        case 4 ->
                                new WindowNode(
                                        spec.header(),
                                        input,
                                        Requirement.groupedBy(new int[] {0})
                                                .sortedBy(SortOrder.binary(ascending(0, 1))),
                                        List.of(),
                                        new int[] {0, 1});
                        default ->
                                spec.calc(
                                        join(
                                                node("Join" + i, rows, "a b c d").gains(9 * rows),
                                                JoinType.values()[random.nextInt(4)],
                                                input,
                                                other),
                                        column(0),
                                        column(3));
                    });
        }
        return nodes.get(nodes.size() - 1);
    }

    @Test
    void everyRequirementIsMetAndOnlyExchangesAndFlinkReadASharedNode() {
        for (int seed = 0; seed < 500; seed++) {
            Plan plan = Passes.run(plan(randomPlan(new SplittableRandom(seed))), OPTIONS);
            Graph<PlanNode> graph = plan.graph();
            for (PlanNode node : graph.nodes()) {
                for (int i = 0; i < node.inputs().size(); i++) {
                    PlanNode input = node.inputs().get(i);
                    String where =
                            "seed " + seed + ", input " + i + " of " + node.header().label().name();
                    boolean takesRows =
                            node instanceof FlinkOperator || node instanceof FromRowsNode;
                    assertThat(input instanceof FlinkOperator || input instanceof ToRowsNode)
                            .as(where)
                            .isEqualTo(takesRows);
                    assertThat(input.layout()).as(where).isEqualTo(node.inputLayout(i));
                    assertThat(
                                    input instanceof ExchangeNode
                                            || node.requirement(i).exchanged()
                                                    != Requirement.Exchanged.ALWAYS)
                            .as(where)
                            .isTrue();
                    assertThat(!graph.isShared(input) || takesRows || node instanceof ExchangeNode)
                            .as(where)
                            .isTrue();
                }
            }
        }
    }
}
