package io.flinkgpu.runtime.calc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expression.AppendedColumns;
import io.flinkgpu.runtime.expression.CallPolicy;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepRuns;
import io.flinkgpu.runtime.testing.RowAssertions;
import io.flinkgpu.runtime.testing.SimulatedDevice;
import io.flinkgpu.runtime.testing.TestCode;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HostCallStepTest {
    private static final List<LogicalType> TYPES = List.of(new IntType(), new BooleanType());

    /** Every third row passes the guard. */
    private static List<List<Object>> rows(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> Arrays.<Object>asList(i, i % 3 == 1 ? null : i % 3 == 0))
                .toList();
    }

    private static Step<Batch> step(TestContext context, CallPolicy calling, TestCode code) {
        return new HostCallStep.Factory(
                        new AppendedColumns.HostCall(
                                code, new int[] {0}, 1, List.of(new VarCharType()), calling))
                .create(context);
    }

    private static void assertResults(
            List<List<Object>> output, int count, IntFunction<String> result) {
        RowAssertions.assertInOrder(
                "results",
                output,
                rows(count).stream()
                        .map(
                                row -> {
                                    int number = (Integer) row.get(0);
                                    return Arrays.asList(
                                            number,
                                            row.get(1),
                                            number % 3 == 0 ? result.apply(number) : null);
                                })
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void codeWithStateSeesEachRowOnceThoughMemoryIsShortAndItsResultsAreLarge(int seed) {
        List<Integer> seen = new ArrayList<>();
        TestCode code =
                new TestCode(
                        row -> {
                            seen.add(row.getInt(0));
                            return StringData.fromString("x".repeat(1000) + row.getInt(0));
                        });
        // The results of one batch would fill the device twice.
        try (TestContext context = TestContext.of(SimulatedDevice.of(500_000, Set.of()), 50_000)) {
            context.failAllocations(seed, 0.3);
            assertResults(
                    StepRuns.run(
                            step(context, CallPolicy.ONCE_IN_ORDER, code),
                            context,
                            TYPES,
                            rows(6000),
                            3000),
                    6000,
                    number -> "x".repeat(1000) + number);
            assertThat(seen).isEqualTo(IntStream.range(0, 2000).mapToObj(i -> 3 * i).toList());
            assertThat(context.hostEvaluatedRows()).isEqualTo(2000);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {200_000, 700_000, 100_000_000})
    void severalThreadsKeepTheOrderOfTheRows(long batchBytes) {
        int count = 300_000;
        TestCode code = new TestCode(row -> StringData.fromString("#" + row.getInt(0)));
        try (TestContext context =
                TestContext.of(SimulatedDevice.of(1 << 26, Set.of()), batchBytes)) {
            assertResults(
                    StepRuns.run(
                            step(context, CallPolicy.ANY_THREAD, code),
                            context,
                            TYPES,
                            rows(count),
                            count),
                    count,
                    number -> "#" + number);
            assertThat(context.hostEvaluatedRows()).isEqualTo(count / 3);
        }
    }

    @Test
    void severalThreadsRaiseTheErrorOfTheFirstRowThatFails() {
        TestCode code =
                new TestCode(
                        row -> {
                            if (row.getInt(0) >= 60_000) {
                                throw new IOException("row " + row.getInt(0));
                            }
                            return null;
                        });
        try (TestContext context = TestContext.host()) {
            assertThatThrownBy(
                            () ->
                                    StepRuns.run(
                                            step(context, CallPolicy.ANY_THREAD, code),
                                            context,
                                            TYPES,
                                            rows(300_000),
                                            300_000))
                    .hasRootCauseMessage("row 60000");
        }
    }
}
