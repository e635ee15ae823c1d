package io.flinkgpu.runtime.calc;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.KernelResult;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.PlannedExpression;
import io.flinkgpu.runtime.step.StepRuns;
import io.flinkgpu.runtime.testing.SimulatedDevice;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestCode;
import io.flinkgpu.runtime.testing.TestContext;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A calc on an engine whose kernels decline single rows. */
class DeclinedRowsTest {
    private static final LogicalType INT = new IntType();
    private static final List<LogicalType> TYPES = List.of(new VarCharType(), INT);
    private static final int ROWS = 1000;

    private final List<Integer> onHost = new ArrayList<>();
    private int rounds;

    /**
     * Doubles the second column. Its kernel has a check for each divisor, and declines the
     * multiples of the first that has any. It declines the whole batch for the divisor 0.
     */
    private PlannedExpression doubling(IntPredicate fails, int... divisors) {
        List<Expression> checks =
                Arrays.stream(divisors)
                        .<Expression>mapToObj(
                                divisor -> new Expression.Literal((long) divisor, INT))
                        .toList();
        return new PlannedExpression.Calculated(
                new Expression.Call("DOUBLE", checks, INT),
                new TestCode(
                        row -> {
                            int number = row.getInt(0);
                            if (fails.test(number)) {
                                throw new ArithmeticException("row " + number);
                            }
                            onHost.add(number);
                            return 2 * number;
                        }),
                new int[] {1},
                INT);
    }

    private PlannedExpression doubling(int... divisors) {
        return doubling(number -> false, divisors);
    }

    private static KernelResult kernel(Engine engine, Expression expression, Batch batch) {
        if (!(expression instanceof Expression.Call call)) {
            return new KernelResult.Values(engine.evaluate(expression, batch).orElseThrow());
        }
        List<Integer> numbers =
                TestBatches.rows(engine, batch).stream().map(row -> (Integer) row.get(1)).toList();
        for (Expression check : call.arguments()) {
            long divisor = (Long) requireNonNull(((Expression.Literal) check).value());
            if (divisor == 0) {
                return new KernelResult.DeclinedBatch();
            }
            if (numbers.stream().anyMatch(number -> number % divisor == 0)) {
                // NULL counts as FALSE.
                return new KernelResult.DeclinedRows(
                        column(
                                engine,
                                new BooleanType(),
                                numbers.stream()
                                        .map(number -> number % divisor == 0 ? true : null)));
            }
        }
        return new KernelResult.Values(
                column(engine, INT, numbers.stream().map(number -> 2 * number)));
    }

    private static Column column(Engine engine, LogicalType type, Stream<Object> values) {
        try (Batch batch =
                TestBatches.of(
                        engine, List.of(type), values.map(Collections::singletonList).toList())) {
            return batch.column(0).retain();
        }
    }

    private TestContext context() {
        Engine device = SimulatedDevice.of(1 << 24, Set.of());
        return TestContext.of(
                (Engine)
                        Proxy.newProxyInstance(
                                Engine.class.getClassLoader(),
                                new Class<?>[] {Engine.class},
                                (proxy, method, arguments) -> {
                                    if (!method.getName().equals("evaluateAll")) {
                                        return method.invoke(device, arguments);
                                    }
                                    rounds++;
                                    return ((List<?>) arguments[0])
                                            .stream()
                                                    .map(
                                                            tree ->
                                                                    kernel(
                                                                            device,
                                                                            (Expression) tree,
                                                                            (Batch) arguments[1]))
                                                    .toList();
                                }),
                0);
    }

    private static List<List<Object>> run(TestContext context, PlannedExpression... outputs) {
        return StepRuns.run(
                new CalcStep.Factory(null, new int[] {0, 1}, List.of(outputs)).create(context),
                context,
                TYPES,
                numbers().map(number -> List.<Object>of("row", number)).toList(),
                ROWS);
    }

    private static Stream<Integer> numbers() {
        return IntStream.rangeClosed(1, ROWS).boxed();
    }

    private static List<List<Object>> doubled(int columns) {
        return numbers().map(number -> Collections.<Object>nCopies(columns, 2 * number)).toList();
    }

    @Test
    void onlyTheDeclinedRowsGoToFlinksCodeAndInTheirOrder() {
        try (TestContext context = context()) {
            assertThat(run(context, doubling(97, 41), doubling())).isEqualTo(doubled(2));
            assertThat(onHost)
                    .isEqualTo(
                            numbers()
                                    .filter(number -> number % 97 == 0 || number % 41 == 0)
                                    .toList());
            assertThat(context.hostEvaluatedRows()).isEqualTo(onHost.size());
            assertThat(rounds).isEqualTo(3);
        }
    }

    @Test
    void anOutputThatDeclinesTheBatchTakesNoOtherWithIt() {
        try (TestContext context = context()) {
            assertThat(run(context, doubling(500, 0), doubling(500), doubling(0)))
                    .isEqualTo(doubled(3));
            assertThat(context.hostEvaluatedRows()).isEqualTo(2 * ROWS + 2);
        }
    }

    @Test
    void theKernelsGiveUpOnceFewRowsAreLeft() {
        try (TestContext context = context()) {
            assertThat(run(context, doubling(1))).isEqualTo(doubled(1));
            assertThat(rounds).isOne();
            assertThat(context.hostEvaluatedRows()).isEqualTo(ROWS);
        }
    }

    @Test
    void theKernelsGiveUpAfterManyRounds() {
        try (TestContext context = context()) {
            assertThat(run(context, doubling(IntStream.range(900, ROWS).toArray())))
                    .isEqualTo(doubled(1));
            assertThat(rounds).isEqualTo(16);
        }
    }

    @Test
    void theErrorIsThatOfTheFirstRowThatFails() {
        try (TestContext context = context()) {
            assertThatThrownBy(
                            () ->
                                    run(
                                            context,
                                            doubling(number -> number > 600, 100),
                                            doubling(number -> number > 200, 111)))
                    .hasRootCauseMessage("row 222");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void aFailedAllocationChangesNoRow(int seed) {
        try (TestContext context = context()) {
            context.failAllocations(seed, 0.08);
            assertThat(run(context, doubling(97, 41), doubling(13))).isEqualTo(doubled(2));
        }
    }
}
