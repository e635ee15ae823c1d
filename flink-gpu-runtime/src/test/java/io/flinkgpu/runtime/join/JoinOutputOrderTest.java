package io.flinkgpu.runtime.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.step.StepRuns;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Joins that keep the order of their probe rows, with little memory and failing allocations. */
class JoinOutputOrderTest {
    private static final List<LogicalType> TYPES = List.of(new IntType(), new IntType());
    private static final BiPredicate<Integer, Integer> CONDITION =
            (probe, build) -> (probe + build) % 7 != 0 && probe % 5 != 0;

    static Stream<Arguments> cases() {
        return Stream.of(
                        JoinKind.INNER,
                        JoinKind.PROBE_OUTER,
                        JoinKind.PROBE_SEMI,
                        JoinKind.PROBE_ANTI)
                .flatMap(
                        kind ->
                                Stream.of(
                                        Arguments.of(
                                                kind, JoinOutputOrder.LATEST_PARTNER_FIRST, true),
                                        Arguments.of(
                                                kind, JoinOutputOrder.EARLIEST_PARTNER_FIRST, true),
                                        Arguments.of(
                                                kind,
                                                JoinOutputOrder.EARLIEST_PARTNER_FIRST,
                                                false)));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void onHost(JoinKind kind, JoinOutputOrder order, boolean keyed) {
        try (TestContext context = TestContext.host(64 << 20, 2048)) {
            check(context, kind, order, keyed);
        }
    }

    @Tag("gpu")
    @ParameterizedTest
    @MethodSource("cases")
    void onCudf(JoinKind kind, JoinOutputOrder order, boolean keyed) {
        try (TestContext context = TestContext.cudf()) {
            check(context, kind, order, keyed);
        }
    }

    private static void check(
            TestContext context, JoinKind kind, JoinOutputOrder order, boolean keyed) {
        List<List<Object>> probe = StepRuns.keyedRows(1, keyed ? 3000 : 60, 60, 0);
        List<List<Object>> build = StepRuns.keyedRows(2, 250, 40, 0);
        BuildSide side =
                OutOfCoreJoinTest.buildSide(
                        context, OutOfCoreJoinTest.plan(kind, keyed, CONDITION, order), build);
        context.failAllocations(kind.ordinal(), 0.05);

        List<List<Object>> joined =
                StepRuns.run(new JoinStep(side, 64, context), context, TYPES, probe, 1000);

        List<List<Object>> partners = new ArrayList<>(build);
        if (order == JoinOutputOrder.LATEST_PARTNER_FIRST) {
            Collections.reverse(partners);
        }
        BiPredicate<List<Object>, List<Object>> match =
                (a, b) ->
                        (!keyed || JoinStepTest.keysMatch(kind, a, b))
                                && CONDITION.test((Integer) a.get(1), (Integer) b.get(1));
        assertThat(joined)
                .isEqualTo(
                        probe.stream()
                                .flatMap(
                                        row ->
                                                JoinStepTest.nestedLoops(
                                                        kind, List.of(row), partners, match)
                                                        .stream())
                                .toList());
    }
}
