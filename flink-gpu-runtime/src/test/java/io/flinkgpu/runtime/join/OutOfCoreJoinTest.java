package io.flinkgpu.runtime.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.expression.AppendedColumns;
import io.flinkgpu.runtime.expression.CallPolicy;
import io.flinkgpu.runtime.expression.Condition;
import io.flinkgpu.runtime.expression.PlannedExpression;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Shortage;
import io.flinkgpu.runtime.step.StepRuns;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestCode;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kind of join with a build side that does not fit, against nested loops in Java. */
class OutOfCoreJoinTest {
    private static final List<LogicalType> TYPES = List.of(new IntType(), new IntType());

    /** The keys of both sides, and a path that a small share must take for them. */
    enum Shape {
        SPREAD(600, 1500, MemoryMetric.REPARTITIONS),
        HOT_BUILD_KEY(60, 1500, MemoryMetric.REVERSED_JOINS),
        HOT_KEY_ON_BOTH_SIDES(130, 140, MemoryMetric.CHUNKED_JOINS),
        NO_KEYS(8, 2500, MemoryMetric.CHUNKED_JOINS),
        NO_PROBE_ROWS(0, 1500, null);

        final int probeRows;
        final int buildRows;
        final MemoryMetric path;

        Shape(int probeRows, int buildRows, MemoryMetric path) {
            this.probeRows = probeRows;
            this.buildRows = buildRows;
            this.path = path;
        }

        List<List<Object>> probe() {
            return rows(1, probeRows, this == HOT_KEY_ON_BOTH_SIDES ? 0.95 : 0.03);
        }

        List<List<Object>> build() {
            return rows(2, buildRows, this == SPREAD ? 0 : 0.9);
        }

        private static List<List<Object>> rows(long seed, int count, double hot) {
            Random random = new Random(seed);
            List<List<Object>> rows = StepRuns.keyedRows(seed, count, 900, 0);
            rows.stream().filter(row -> random.nextDouble() < hot).forEach(row -> row.set(0, 7));
            return rows;
        }
    }

    static Stream<Arguments> cases() {
        return Arrays.stream(JoinKind.values())
                .filter(kind -> kind != JoinKind.NULL_AWARE_ANTI)
                .flatMap(
                        kind ->
                                Arrays.stream(Shape.values())
                                        .map(shape -> Arguments.of(kind, shape)));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void matchesNestedLoops(JoinKind kind, Shape shape) {
        for (Shortage shortage : Shortage.values()) {
            for (boolean conditional :
                    shape == Shape.NO_KEYS ? List.of(true) : List.of(false, true)) {
                try (TestContext context = shortage.open()) {
                    JoinPlan plan = plan(kind, shape != Shape.NO_KEYS, conditional);
                    check(context, plan, shape.probe(), shape.build());
                    if (shortage == Shortage.SMALL_SHARE
                            && shape.path != null
                            && !plan.needsOnlyKeyPresence()) {
                        assertThat(context.paths()).containsKey(shape.path);
                    }
                }
            }
        }
    }

    @Tag("gpu")
    @ParameterizedTest
    @MethodSource("cases")
    void matchesNestedLoopsOnCudf(JoinKind kind, Shape shape) {
        try (TestContext context = Shortage.onCudf()) {
            check(
                    context,
                    plan(kind, shape != Shape.NO_KEYS, shape != Shape.SPREAD),
                    shape.probe(),
                    shape.build());
        }
    }

    /** With one build key, a probe key of NULL may meet an empty one. */
    @ParameterizedTest
    @CsvSource({"2000, true", "2000, false", "1, false"})
    void notInSeesTheWholeBuildSide(int keyBound, boolean nullKey) {
        List<List<Object>> build = new ArrayList<>(StepRuns.keyedRows(2, 2500, keyBound, 0));
        build.removeIf(row -> row.get(0) == null);
        if (nullKey) {
            build.add(1000, Arrays.asList(null, 0));
        }
        for (Shortage shortage : Shortage.values()) {
            try (TestContext context = shortage.open()) {
                check(
                        context,
                        plan(JoinKind.NULL_AWARE_ANTI, true, false),
                        StepRuns.keyedRows(1, 300, 2000, 0),
                        build);
                assertThat(context.paths()).containsKey(MemoryMetric.PARTITIONED_JOINS);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NULL_AWARE_ANTI")
    void aJoinThatLosesItsMemoryMidwayRemembersItsMatches(JoinKind kind) {
        JoinPlan plan = plan(kind, true, true);
        List<List<Object>> probe = Shape.SPREAD.probe();
        List<List<Object>> build = Shape.SPREAD.build();
        try (TestContext context = TestContext.host(1 << 20, 1024);
                Scope hoard = new Scope();
                JoinStep step =
                        new JoinStep(buildSide(context, plan, build), Long.MAX_VALUE, context)) {
            List<List<Object>> joined = new ArrayList<>();
            StepRuns.feed(step, context, TYPES, probe.subList(0, 300), 50, joined);
            assertThat(context.paths()).isEmpty();
            // This leaves room for the build rows and a half of them, but not for their table.
            long room = 22 << 10;
            hoard.own(
                    context.memory()
                            .retry(
                                    () ->
                                            context.engine()
                                                    .hostAllocator()
                                                    .buffer(
                                                            context.engine().capacityBytes()
                                                                    - room)));
            joined.addAll(StepRuns.run(step, context, TYPES, probe.subList(300, 600), 50));
            assertThat(context.paths()).containsKey(MemoryMetric.PARTITIONED_JOINS);
            assertThat(sorted(joined)).isEqualTo(expected(plan, probe, build));
        }
    }

    /** One task divides the side that the others have begun to use whole. */
    @ParameterizedTest
    @EnumSource(names = {"INNER", "PROBE_OUTER", "PROBE_SEMI", "PROBE_ANTI"})
    void tasksShareTheParts(JoinKind kind) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        for (Shape shape : List.of(Shape.SPREAD, Shape.HOT_BUILD_KEY, Shape.NO_KEYS)) {
            JoinPlan plan = plan(kind, shape != Shape.NO_KEYS, shape != Shape.SPREAD);
            try (TestContext context = TestContext.host(64 << 20, 1024);
                    BuildSide shared = buildSide(context, plan, shape.build())) {
                List<Future<List<String>>> results = new ArrayList<>();
                for (long allowance : List.of(Long.MAX_VALUE, Long.MAX_VALUE, 4096L, 2048L)) {
                    results.add(
                            threads.submit(
                                    () -> {
                                        try (TestContext task = context.sibling()) {
                                            return sorted(
                                                    StepRuns.run(
                                                            new JoinStep(
                                                                    shared.retain(),
                                                                    allowance,
                                                                    task),
                                                            task,
                                                            TYPES,
                                                            shape.probe(),
                                                            4));
                                        }
                                    }));
                }
                for (Future<List<String>> result : results) {
                    assertThat(result.get())
                            .isEqualTo(expected(plan, shape.probe(), shape.build()));
                }
            }
        }
        threads.shutdown();
    }

    static JoinPlan plan(JoinKind kind, boolean keyed, boolean conditional) {
        return plan(
                kind, keyed, conditional ? OutOfCoreJoinTest::meets : null, JoinOutputOrder.ANY);
    }

    /**
     * @param condition over the ids of the probe row and the build row, or null for none
     */
    static JoinPlan plan(
            JoinKind kind,
            boolean keyed,
            BiPredicate<Integer, Integer> condition,
            JoinOutputOrder order) {
        boolean conditional = condition != null;
        int[] keys = keyed ? new int[] {0} : new int[0];
        int[] output =
                kind.givesPairs()
                        ? new int[] {0, 1, 2, 3}
                        : kind.tracksBuildRows() ? new int[] {2, 3} : new int[] {0, 1};
        TestCode code = new TestCode(ids -> condition.test(ids.getInt(0), ids.getInt(1)));
        return new JoinPlan(
                kind,
                TYPES,
                TYPES,
                keys,
                keys,
                kind == JoinKind.NULL_AWARE_ANTI,
                conditional
                        ? new Condition(
                                List.of(
                                        new AppendedColumns.HostCall(
                                                code,
                                                new int[] {0, 1},
                                                null,
                                                List.of(new BooleanType()),
                                                CallPolicy.TASK_THREAD)),
                                PlannedExpression.column(2, new BooleanType()))
                        : null,
                conditional ? new int[] {1, 3} : new int[0],
                output,
                order);
    }

    /** Gives some probe rows no partner, and others a few that lie in different chunks. */
    private static boolean meets(int probeId, int buildId) {
        return probeId % 3 != 0 && (probeId * 31 + buildId) % (probeId % 2 == 0 ? 2 : 701) == 0;
    }

    static BuildSide buildSide(TestContext context, JoinPlan plan, List<List<Object>> rows) {
        TaskMemory memory = context.memory();
        BatchQueue blocks = new BatchQueue();
        for (int from = 0; from < rows.size(); from += 100) {
            List<List<Object>> block = rows.subList(from, Math.min(rows.size(), from + 100));
            blocks.add(
                    memory.hold(
                            memory.retry(() -> TestBatches.of(context.engine(), TYPES, block))));
        }
        return new BuildSide(plan, blocks, memory);
    }

    private static void check(
            TestContext context,
            JoinPlan plan,
            List<List<Object>> probe,
            List<List<Object>> build) {
        JoinStep step =
                new JoinStep(
                        buildSide(context, plan, build),
                        context.share().residentBytes() / 2,
                        context);
        assertThat(sorted(StepRuns.run(step, context, TYPES, probe, 50)))
                .isEqualTo(expected(plan, probe, build));
    }

    private static List<String> expected(
            JoinPlan plan, List<List<Object>> probe, List<List<Object>> build) {
        return sorted(
                JoinStepTest.nestedLoops(
                        plan.kind(),
                        probe,
                        build,
                        (a, b) ->
                                (!plan.hasKeys() || JoinStepTest.keysMatch(plan.kind(), a, b))
                                        && (plan.condition() == null
                                                || meets((Integer) a.get(1), (Integer) b.get(1)))));
    }

    private static List<String> sorted(List<List<Object>> rows) {
        return JoinStepTest.sorted(rows);
    }
}
