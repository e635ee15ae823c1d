package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ToRowsNode;
import io.flinkgpu.planner.plan.origin.FlinkLayout;
import org.junit.jupiter.api.Test;

class FlinkEnforcerInsertionTest {
    private static String under(String consumer, FlinkLayout.Kind promised, int... order) {
        PlanNode rows =
                new ToRowsNode(node("Scan", 10, "a").promises(promised, order).scan(), true);
        return shape(
                new FlinkEnforcerInsertion()
                        .apply(plan(node(consumer, 10, "a").onFlink(rows)), OPTIONS));
    }

    @Test
    void flinkPartitionsAndSortsForItsOwnOperator() {
        assertThat(under("Merge", FlinkLayout.Kind.PARTITIONED, 0))
                .isEqualTo("Merge(Sort(Exchange(GpuToRow(Scan))))");
    }

    @Test
    void theGpuSortsRowsForOneTask() {
        assertThat(under("Merge", FlinkLayout.Kind.SINGLE, 0))
                .isEqualTo("Merge(GpuToRow(GpuSort(Scan)))");
    }

    @Test
    void onlyAGroupWindowNeedsASortThatWasNotPromised() {
        assertThat(under("Merge", FlinkLayout.Kind.ANY)).isEqualTo("Merge(GpuToRow(Scan))");
        assertThat(under("GroupWindow", FlinkLayout.Kind.ANY))
                .isEqualTo("GroupWindow(SortBy0(GpuToRow(Scan)))");
    }
}
