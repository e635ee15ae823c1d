package io.flinkgpu.planner.plan;

import static io.flinkgpu.planner.plan.TestPlans.all;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.join;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static io.flinkgpu.planner.plan.TestPlans.union;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanTest {
    @Test
    void aSharedNodeIsRewrittenOnceAndStaysShared() {
        ScanNode shared = scan(10, "a");

        Plan rewritten =
                plan(union(shared, project(shared, 0)))
                        .transformUp(
                                node ->
                                        node instanceof ScanNode
                                                ? new ExchangeNode(node, Distribution.SINGLE)
                                                : node);

        assertThat(shape(rewritten)).isEqualTo("Union(single(Scan), Calc(single(Scan)))");
        assertThat(all(rewritten, ExchangeNode.class))
                .singleElement()
                .matches(rewritten.graph()::isShared);
    }

    @Test
    void equalNodesAreNotOneNode() {
        ScanNode scan = scan(10, "a");
        Plan plan = plan(union(scan, scan.withInputs(List.of())));

        assertThat(all(plan, ScanNode.class)).hasSize(2).noneMatch(plan.graph()::isShared);
    }

    @Test
    void anInnerJoinIsDistributedByTheKeysOfBothSides() {
        Distribution distribution = join(scan(10, "a b"), scan(10, "c d")).layout().distribution();

        assertThat(IntStream.range(0, 4).filter(column -> distribution.groups(new int[] {column})))
                .containsExactly(0, 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aSideThatIsPaddedWithNullsLosesItsDistribution(int build) {
        Distribution distribution =
                join(JoinType.LEFT, scan(10, "a b"), scan(10, "c d"))
                        .withStrategy(new JoinStrategy(build, false))
                        .layout()
                        .distribution();

        assertThat(IntStream.range(0, 4).filter(column -> distribution.groups(new int[] {column})))
                .containsExactly(0);
    }

    @Test
    void aColumnIsFollowedThroughAStageUntilANodeCanFail() {
        PlanNode swapped = project(scan(10, "a b"), 1, 0);
        PlanNode failing =
                node("Calc", 10, "b x").calc(swapped, column(0), new TestPlans.Call(1, true, true));

        assertThat(Stage.endingWith(swapped).startColumn(0)).isEqualTo(1);
        assertThat(Stage.endingWith(failing).startColumn(0)).isEqualTo(-1);
    }
}
