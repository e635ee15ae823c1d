package io.flinkgpu.runtime.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.runtime.step.StepRuns;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Semi and anti joins with a condition test a few pairs for each row that has a partner. */
class FirstMatchSearchTest {
    private static final List<LogicalType> TYPES = List.of(new IntType(), new IntType());
    private static final int ROWS = 1200;
    private static final int KEYS = 3;
    private static final int BATCH_ROWS = 500;

    /** Conditions over the ids of a probe row and a build row. */
    enum Condition {
        OTHER((probe, build) -> !probe.equals(build)),
        LATER((probe, build) -> build > probe),
        EARLIER((probe, build) -> build < probe);

        final BiPredicate<Integer, Integer> holds;

        Condition(BiPredicate<Integer, Integer> holds) {
            this.holds = holds;
        }
    }

    static Stream<Arguments> cases() {
        return Stream.of(
                        JoinKind.PROBE_SEMI,
                        JoinKind.PROBE_ANTI,
                        JoinKind.BUILD_SEMI,
                        JoinKind.BUILD_ANTI)
                .flatMap(
                        kind ->
                                Stream.of(Condition.values())
                                        .flatMap(
                                                condition ->
                                                        Stream.of(
                                                                Arguments.of(kind, condition, true),
                                                                Arguments.of(
                                                                        kind, condition, false))));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void onHost(JoinKind kind, Condition condition, boolean keyed) {
        try (TestContext context = TestContext.host()) {
            check(context, kind, condition, keyed);
        }
    }

    @Tag("gpu")
    @ParameterizedTest
    @MethodSource("cases")
    void onCudf(JoinKind kind, Condition condition, boolean keyed) {
        try (TestContext context = TestContext.cudf()) {
            check(context, kind, condition, keyed);
        }
    }

    @Test
    void aCancelledTaskEndsBetweenRounds() {
        BiPredicate<Integer, Integer> cancels =
                (probe, build) -> {
                    Thread.currentThread().interrupt();
                    return false;
                };
        try (TestContext context = TestContext.host()) {
            JoinPlan plan =
                    OutOfCoreJoinTest.plan(
                            JoinKind.PROBE_SEMI, false, cancels, JoinOutputOrder.ANY);
            List<List<Object>> rows = StepRuns.keyedRows(1, ROWS, KEYS, 0);
            JoinStep step =
                    new JoinStep(
                            OutOfCoreJoinTest.buildSide(context, plan, rows),
                            Long.MAX_VALUE,
                            context);

            assertThatThrownBy(() -> StepRuns.run(step, context, TYPES, rows, ROWS))
                    .isInstanceOf(CancelTaskException.class);
        } finally {
            Thread.interrupted();
        }
    }

    /** The rows of a key lie together, so that no first few rows hold every key. */
    private static void check(
            TestContext context, JoinKind kind, Condition condition, boolean keyed) {
        List<List<Object>> rows =
                IntStream.range(0, ROWS)
                        .mapToObj(id -> List.<Object>of(id * KEYS / ROWS, id))
                        .toList();
        AtomicLong tests = new AtomicLong();
        BiPredicate<Integer, Integer> counted =
                (probe, build) -> tests.incrementAndGet() > 0 && condition.holds.test(probe, build);
        JoinPlan plan = OutOfCoreJoinTest.plan(kind, keyed, counted, JoinOutputOrder.ANY);
        // A build row that has no partner in one batch is tested against all of it.
        int batchRows = kind.tracksBuildRows() && condition != Condition.OTHER ? ROWS : BATCH_ROWS;

        List<List<Object>> joined =
                StepRuns.run(
                        new JoinStep(
                                OutOfCoreJoinTest.buildSide(context, plan, rows),
                                Long.MAX_VALUE,
                                context),
                        context,
                        TYPES,
                        rows,
                        batchRows);

        assertThat(JoinStepTest.sorted(joined))
                .isEqualTo(
                        JoinStepTest.sorted(
                                JoinStepTest.nestedLoops(
                                        kind,
                                        rows,
                                        rows,
                                        (a, b) ->
                                                (!keyed || a.get(0).equals(b.get(0)))
                                                        && condition.holds.test(
                                                                (Integer) a.get(1),
                                                                (Integer) b.get(1)))));
        assertThat(tests).as("tested pairs").hasValueBetween(ROWS, 4 * ROWS);
    }
}
