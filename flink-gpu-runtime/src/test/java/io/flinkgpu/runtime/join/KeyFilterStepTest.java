package io.flinkgpu.runtime.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.StepRuns;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Test;

/** Filters batches of ten rows by the one key 0. */
class KeyFilterStepTest {
    private static final List<LogicalType> TYPES = List.of(new IntType());
    private static final int[] KEY = {0};

    @Test
    void testsEveryBatchWhileFewRowsPass() {
        assertThat(filter(200, row -> row % 2)).isEqualTo(rows(100, row -> 0));
    }

    @Test
    void letsBatchesThroughAfterOneOfWhichMostRowsPassedAndThenTriesAgain() {
        IntUnaryOperator key = row -> row < 6 ? 0 : row;

        assertThat(filter(200, key)).isEqualTo(rows(76, row -> row < 6 ? 0 : row + 4));
    }

    @Test
    void givesEveryRowWithoutAFilter() {
        try (TestContext context = TestContext.host(64 << 20, 2048)) {
            List<List<Object>> rows = rows(35, row -> row);

            assertThat(
                            StepRuns.run(
                                    new KeyFilterStep(null, context.memory()),
                                    context,
                                    TYPES,
                                    rows,
                                    10))
                    .isEqualTo(rows);
        }
    }

    private static List<List<Object>> filter(int count, IntUnaryOperator key) {
        try (TestContext context = TestContext.host(64 << 20, 2048)) {
            JoinPlan plan =
                    new JoinPlan(
                            JoinKind.PROBE_SEMI,
                            TYPES,
                            TYPES,
                            KEY,
                            KEY,
                            false,
                            null,
                            new int[0],
                            KEY,
                            JoinOutputOrder.ANY);
            BatchQueue keys = new BatchQueue();
            keys.add(
                    context.memory()
                            .hold(TestBatches.of(context.engine(), TYPES, rows(1, row -> 0))));
            JoinStep join =
                    new JoinStep(
                            new BuildSide(plan, keys, context.memory()), Long.MAX_VALUE, context);
            return StepRuns.run(
                    new KeyFilterStep(join, context.memory()),
                    context,
                    TYPES,
                    rows(count, key),
                    10);
        }
    }

    private static List<List<Object>> rows(int count, IntUnaryOperator key) {
        return IntStream.range(0, count).map(key).mapToObj(List::<Object>of).toList();
    }
}
