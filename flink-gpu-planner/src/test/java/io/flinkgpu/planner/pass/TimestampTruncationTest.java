package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.join;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.explain.ExplainTerms;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.spec.JoinType;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TimestampTruncationTest {
    private final PlanNode fine = node("Scan", 10, "t u").fine(List.of(), Set.of(0, 1)).scan();

    @Test
    void dropsTheDigitsThatFlinksNodeWouldNotSee() {
        PlanNode calc =
                node("Calc", 10, "t").fine(List.of(Set.of(0)), Set.of()).calc(fine, column(0));

        PlanNode input =
                new TimestampTruncation().apply(plan(calc), OPTIONS).roots().get(0).inputs().get(0);

        assertThat(ExplainTerms.of(input).text()).isEqualTo("GpuCalc(toMilliseconds=[u])");
    }

    @Test
    void aHashJoinMatchesTruncatedCopiesAndGivesTheOriginals() {
        PlanNode join =
                join(
                        node("Join", 10, "t u v").fine(List.of(Set.of(0, 1), Set.of()), Set.of()),
                        JoinType.INNER,
                        fine,
                        scan(10, "v"));

        JoinNode rewritten =
                (JoinNode) new TimestampTruncation().apply(plan(join), OPTIONS).roots().get(0);

        assertThat(ExplainTerms.of(rewritten.left()).text())
                .isEqualTo("GpuCalc(toMilliseconds=[t2])");
        assertThat(rewritten.condition().leftKeys()).containsExactly(2);
        assertThat(rewritten.output()).containsExactly(0, 1, 3);
    }
}
