package io.flinkgpu.planner.stage;

import static io.flinkgpu.planner.plan.TestPlans.INT;
import static io.flinkgpu.planner.plan.TestPlans.ascending;
import static io.flinkgpu.planner.plan.TestPlans.column;
import static io.flinkgpu.planner.plan.TestPlans.join;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.plan.CorrelateNode;
import io.flinkgpu.planner.plan.ExchangeNode;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.LimitNode;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.SortNode;
import io.flinkgpu.planner.plan.TestPlans;
import io.flinkgpu.planner.plan.ValuesNode;
import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.property.SortOrder;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.RowRange;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.planner.plan.spec.TableCall;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expression.Condition;
import io.flinkgpu.runtime.join.JoinKind;
import io.flinkgpu.runtime.join.JoinPlan;
import io.flinkgpu.runtime.sort.LimitStep;
import io.flinkgpu.runtime.sort.SortStep;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

class StepBuilderTest {
    /** A compiled projection that only shows what it was made of. */
    private record Compiled(Projection projection) implements StepFactory<Batch> {
        @Override
        public Step<Batch> create(StepContext context) {
            throw new UnsupportedOperationException();
        }
    }

    private static final class Compiler implements ScalarCompiler {
        @Override
        public StepFactory<Batch> calc(
                Projection projection, List<String> names, List<LogicalType> inputTypes) {
            return new Compiled(projection);
        }

        @Override
        public Condition condition(Scalar condition, List<LogicalType> inputTypes) {
            throw new UnsupportedOperationException();
        }

        @Override
        public HostTableCall tableFunction(TableCall call) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Scalar floatSortKey(Scalar value, boolean ascending) {
            return new TestPlans.Call(value.copiedColumn(), false, true);
        }

        @Override
        public Scalar toMilliseconds(Scalar value) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Scalar isPositive(Scalar number) {
            throw new UnsupportedOperationException();
        }

        @Override
        public List<Reason> hostExpressions() {
            return List.of();
        }
    }

    private static List<StepFactory<Batch>> steps(PlanNode node) {
        return StepBuilder.build(node, new Compiler()).steps();
    }

    private static PlanNode limit(PlanNode input) {
        return new LimitNode(input.header(), input, new RowRange(2, 5, false));
    }

    @Test
    void aLimitEndsEarlyOnlyIfNothingInItsStageCanFail() {
        PlanNode failing =
                node("Calc", 10, "x").calc(scan(10, "a"), new TestPlans.Call(0, true, true));

        assertThat(steps(limit(failing))).containsExactly(new LimitStep.Factory(0, 5, false));
        assertThat(steps(limit(new ExchangeNode(failing, Distribution.ANY))))
                .containsExactly(new LimitStep.Factory(0, 5, true));
    }

    @Test
    void aFloatKeyBeyondFlinksPrefixIsSortedByAComputedColumn() {
        PlanNode input =
                new ValuesNode(
                        node("Values", 10, "a b")
                                .header()
                                .withRowType(RowType.of(new DoubleType(), INT)));

        assertThat(steps(new SortNode(input, new SortOrder(ascending(0, 1), 1), false)))
                .containsExactly(new SortStep.Factory(ascending(0, 1), 0, Long.MAX_VALUE));
        assertThat(steps(new SortNode(input, new SortOrder(ascending(0, 1), 0), false)))
                .hasSize(3)
                .element(1)
                .isEqualTo(new SortStep.Factory(ascending(2, 1), 0, Long.MAX_VALUE));
    }

    @Test
    void aJoinThatBuildsItsLeftSideCountsTheRightSidesColumnsFirst() {
        JoinNode join =
                join(JoinType.LEFT, scan(10, "a b"), scan(10, "c"))
                        .withStrategy(new JoinStrategy(0, false));

        JoinPlan plan = requireNonNull(StepBuilder.build(join, new Compiler()).join());

        assertThat(plan.kind()).isEqualTo(JoinKind.BUILD_OUTER);
        assertThat(plan.output()).containsExactly(1, 2, 0);
    }

    @Test
    void anUnnestCopiesOnlyTheColumnsThatItGives() {
        TableCall call =
                new TableCall(
                        TableCall.Kind.UNNEST,
                        column(0),
                        List.of(column(0)),
                        null,
                        false,
                        List.of(INT));

        List<StepFactory<Batch>> steps =
                steps(
                        new CorrelateNode(
                                node("Unnest", 10, "c e").header(),
                                scan(10, "list b c"),
                                call,
                                new int[] {2, 3}));

        assertThat(steps)
                .hasSize(2)
                .first()
                .isEqualTo(new Compiled(new Projection(List.of(column(2), column(0)), null)));
    }

    @Test
    void aJoinTellsItsScanOfKeysUnlessItKeepsUnmatchedRows() {
        PlanNode probe = project(scan(10, "a b"), 1);

        assertThat(ScanKeys.of(join(probe, scan(10, "c")))).isEqualTo(Map.of(0, 1));
        assertThat(ScanKeys.of(join(JoinType.LEFT, probe, scan(10, "c")))).isEmpty();
    }
}
