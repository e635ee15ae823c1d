package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.SequenceNode;
import io.flinkgpu.planner.plan.UnaryNode;
import java.util.List;
import org.junit.jupiter.api.Test;

class SequenceUnfoldingTest {
    @Test
    void chainsThePartsOverTheSequencesOwnInput() {
        PlanNode earlier = node("Exchange", 10, "a").onFlink();
        List<UnaryNode> parts =
                List.of(
                        node("First", 10, "a").calc(earlier, column(0)),
                        node("Second", 10, "a").calc(earlier, column(0)));

        Plan plan = plan(new SequenceNode(node("Both", 10, "a").header(), scan(10, "a"), parts));

        assertThat(shape(new SequenceUnfolding().apply(plan, OPTIONS)))
                .isEqualTo("Second(First(Scan))");
    }
}
