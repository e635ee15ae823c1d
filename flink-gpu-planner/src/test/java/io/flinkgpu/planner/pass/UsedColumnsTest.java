package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.all;
import static io.flinkgpu.planner.plan.TestPlans.join;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.explain.ExplainTerms;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ScanNode;
import java.util.List;
import org.junit.jupiter.api.Test;

class UsedColumnsTest {
    private static List<Object> fields(PlanNode... roots) {
        return all(new UsedColumns().apply(plan(roots), OPTIONS), ScanNode.class).stream()
                .map(scan -> ExplainTerms.of(scan).terms().get("fields"))
                .toList();
    }

    @Test
    void aJoinUsesItsKeysAndWhatIsReadAfterIt() {
        assertThat(fields(project(join(scan(10, "a b c"), scan(10, "d e f")), 5)))
                .containsExactly("a", "d, f");
    }

    @Test
    void aSharedScanReadsWhatAnyConsumerUses() {
        PlanNode shared = scan(10, "a b c");

        assertThat(fields(project(shared, 0), project(shared, 2))).containsExactly("a, c");
    }

    @Test
    void flinksOperatorsUseEverything() {
        assertThat(fields(project(node("Match", 10, "a b").onFlink(scan(10, "a b")), 0)))
                .containsExactly("a, b");
    }
}
