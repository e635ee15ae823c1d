package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.all;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static io.flinkgpu.planner.plan.TestPlans.union;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.BranchesNode;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.spec.Projection;
import java.util.List;
import org.junit.jupiter.api.Test;

class BranchFusionTest {
    private final PlanNode source = scan(10, "a b");

    private static Plan fuse(PlanNode... roots) {
        return new BranchFusion().apply(plan(roots), OPTIONS);
    }

    @Test
    void projectionsOfOneSourceBecomeOneNodeAlsoThroughAnInnerUnion() {
        PlanNode twice = project(source, 0);

        Plan fused = fuse(union(twice, union(project(source, 1), twice)));

        assertThat(shape(fused)).isEqualTo("GpuBranches(Scan)");
        assertThat(all(fused, BranchesNode.class).get(0).branches())
                .extracting(BranchesNode.Branch::copies)
                .containsExactly(2, 1);
    }

    @Test
    void anotherSourceKeepsItsOwnStage() {
        assertThat(shape(fuse(union(project(source, 0), scan(10, "c"), project(source, 1)))))
                .isEqualTo("Union(GpuBranches(Scan), Scan)");
    }

    @Test
    void aFilterOnFilesIsNotFused() {
        PlanNode filter =
                new CalcNode(
                        node("Calc", 5, "a").header(),
                        source,
                        new Projection(List.of(column(0)), column(1)));

        assertThat(shape(fuse(union(filter, project(source, 1)))))
                .isEqualTo("Union(Calc(Scan), Calc(Scan))");
    }

    @Test
    void aCalcThatSomethingElseReadsIsNotFused() {
        PlanNode shared = project(source, 0);

        assertThat(shape(fuse(union(shared, project(source, 1)), project(shared, 0))))
                .startsWith("Union(Calc(Scan), Calc(Scan))");
    }
}
