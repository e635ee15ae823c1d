package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ScanNode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SharedColumnsTest {
    private static PlanNode read(int... columns) {
        return ColumnPruning.select(scan(10, "a b c d"), columns, List.of()).orElseThrow();
    }

    private static List<Map<Integer, Integer>> shared(PlanNode... roots) {
        return new SharedColumns()
                .apply(plan(roots), OPTIONS).graph().nodes().stream()
                        .filter(ScanNode.class::isInstance)
                        .map(node -> ((ScanNode) node).sharedColumns())
                        .toList();
    }

    @Test
    void countsTheScansOfEachColumnOverAllStatements() {
        assertThat(shared(read(0, 1), read(1, 2), read(1, 2, 3), scan(10, "other table")))
                .containsExactly(Map.of(1, 3), Map.of(1, 3, 2, 2), Map.of(1, 3, 2, 2), Map.of());
    }

    @Test
    void aScanWithTwoConsumersIsOneScan() {
        PlanNode scan = read(0);

        assertThat(shared(project(scan, 0), project(scan, 0))).containsExactly(Map.of());
    }
}
