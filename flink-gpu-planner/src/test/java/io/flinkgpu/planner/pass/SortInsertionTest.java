package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.ascending;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.ExchangeNode;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.SortNode;
import io.flinkgpu.planner.plan.WindowNode;
import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.property.SortOrder;
import java.util.List;
import org.junit.jupiter.api.Test;

class SortInsertionTest {
    private final PlanNode sorted =
            new SortNode(scan(10, "a b"), SortOrder.binary(ascending(0, 1)), false);

    private static String underWindow(PlanNode input, int key) {
        Requirement needs = Requirement.NONE.sortedBy(SortOrder.binary(ascending(key)));
        return shape(
                new SortInsertion()
                        .apply(
                                plan(
                                        new WindowNode(
                                                input.header().forAdded("Window"),
                                                input,
                                                needs,
                                                List.of(),
                                                new int[0])),
                                OPTIONS));
    }

    @Test
    void sortsUnlessTheRequiredOrderIsAPrefixOfTheGivenOne() {
        assertThat(underWindow(sorted, 0)).isEqualTo("Window(GpuSort(Scan))");
        assertThat(underWindow(sorted, 1)).isEqualTo("Window(GpuSort(GpuSort(Scan)))");
    }

    @Test
    void anExchangeBetweenSeveralTasksLosesTheOrder() {
        assertThat(underWindow(new ExchangeNode(sorted, Distribution.ANY), 0))
                .isEqualTo("Window(GpuSort(any(GpuSort(Scan))))");
    }

    @Test
    void removesASortOfSortedRows() {
        assertThat(
                        shape(
                                new SortInsertion()
                                        .apply(
                                                plan(
                                                        new SortNode(
                                                                sorted,
                                                                SortOrder.binary(ascending(0)),
                                                                false)),
                                                OPTIONS)))
                .isEqualTo("GpuSort(Scan)");
    }
}
