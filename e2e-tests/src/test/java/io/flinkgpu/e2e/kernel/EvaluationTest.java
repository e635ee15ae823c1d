package io.flinkgpu.e2e.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.step.StepRuns;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What cuDF's kernels do beyond one exact value: random values, declined rows and shared work. */
@Tag("gpu")
class EvaluationTest {
    private static final int MANY = 200_000;

    private static List<Object> draw(TestContext context, Expression call) {
        try (Batch rows = new Batch(List.of(), MANY);
                Batch values = Batch.of(context.engine().evaluate(call, rows).orElseThrow())) {
            return TestBatches.rows(context.engine(), values).stream()
                    .map(row -> row.get(0))
                    .toList();
        }
    }

    private static Expression random(String sql) {
        return SqlExpressions.compiler("UTC")
                .kernels(SqlExpressions.parse(expression(sql)))
                .orElseThrow();
    }

    private static KernelCase expression(String sql) {
        return new KernelCase(List.of(), sql, "UTC", KernelCase.Declines.NOTHING);
    }

    /** Each of so many kinds comes within seven standard deviations of its share. */
    private static void assertUniform(String what, Stream<?> values, int kinds) {
        Map<Object, Long> counts =
                values.collect(Collectors.groupingBy(value -> value, Collectors.counting()));
        double share = counts.values().stream().mapToLong(Long::longValue).sum() / (double) kinds;
        assertThat(counts.values())
                .as(what)
                .hasSize(kinds)
                .allMatch(count -> Math.abs(count - share) < 7 * Math.sqrt(share));
    }

    @Test
    void uuidsAreOfVersionFourAndNeverRepeat() {
        try (TestContext context = TestContext.cudf()) {
            Expression call = random("UUID()");
            List<String> all =
                    Stream.concat(draw(context, call).stream(), draw(context, call).stream())
                            .map(String.class::cast)
                            .toList();

            assertThat(
                            all.stream()
                                    .filter(
                                            Pattern.compile(
                                                            "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")
                                                    .asMatchPredicate()
                                                    .negate())
                                    .limit(3))
                    .isEmpty();
            assertThat(new HashSet<>(all).size()).isEqualTo(2 * MANY);
            assertUniform("variants", all.stream().map(text -> text.charAt(19)), 4);
            assertUniform(
                    "first and last digits",
                    all.stream().map(text -> List.of(text.charAt(0), text.charAt(35))),
                    256);
        }
    }

    @Test
    void randomNumbersAreUniformAndIndependent() {
        try (TestContext context = TestContext.cudf()) {
            List<Object> first = draw(context, random("RAND()"));
            List<Object> second = draw(context, random("RAND()"));
            BiFunction<List<Object>, Integer, Integer> tenth =
                    (values, row) -> (int) Math.floor(10 * (Double) values.get(row));

            assertThat(
                            first.stream()
                                    .mapToDouble(Double.class::cast)
                                    .filter(value -> value < 0 || value >= 1)
                                    .limit(3)
                                    .toArray())
                    .isEmpty();
            assertUniform(
                    "neighbours",
                    IntStream.range(1, MANY)
                            .mapToObj(
                                    i -> List.of(tenth.apply(first, i - 1), tenth.apply(first, i))),
                    100);
            assertUniform(
                    "two batches",
                    IntStream.range(0, MANY)
                            .mapToObj(i -> List.of(tenth.apply(first, i), tenth.apply(second, i))),
                    100);
            List<Object> integers = draw(context, random("RAND_INTEGER(7)"));
            assertThat(new HashSet<>(integers)).containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5, 6);
            assertUniform("integers", integers.stream(), 7);
        }
    }

    @Test
    void equalRandomCallsAreNotShared() {
        try (TestContext context = TestContext.cudf()) {
            assertThat(calculate(context, "ROW(RAND(), RAND(), int)", List.of(List.of(1))).get(0))
                    .doesNotHaveDuplicates();
        }
    }

    /**
     * @param declined the rows that Flink's code evaluates, summed over the outputs
     */
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "ROW(TRY_CAST(text AS DOUBLE), int + 1); 2",
                "ROW(TRY_CAST(text AS DOUBLE) + int, TRY_CAST(text AS DOUBLE) * 2); 4",
                "ROW(CASE WHEN int <> 3 THEN TRY_CAST(text AS DOUBLE) END, TRY_CAST(text AS DOUBLE)); 4",
                "ROW(CASE WHEN int NOT IN (3, 70) THEN TRY_CAST(text AS DOUBLE) END, TRY_CAST(text AS DOUBLE)); 2",
                "ROW(CASE WHEN text <> 'x' AND int > 79 THEN LN(int) END, CAST(int * int AS STRING) || CAST(int * int AS STRING)); 20"
            })
    void onlyDeclinedRowsGoToTheHost(String sql, int declined) {
        List<String> columns = expression(sql).columns();
        List<List<Object>> rows =
                IntStream.range(0, 100)
                        .mapToObj(
                                i ->
                                        columns.stream()
                                                .<Object>map(
                                                        column ->
                                                                column.equals("int")
                                                                        ? (Object) i
                                                                        : i == 3 || i == 70
                                                                                ? "0.12345678901234567890123"
                                                                                : "" + i)
                                                .toList())
                        .toList();
        try (TestContext host = TestContext.host();
                TestContext device = TestContext.cudf()) {
            assertThat(calculate(device, sql, rows)).isEqualTo(calculate(host, sql, rows));
            assertThat(device.hostEvaluatedRows()).isEqualTo(declined);
        }
    }

    @Test
    void aProductPast128BitsDeclinesOnlyItsRow() {
        String sql = "ROW(whole * whole, whole + whole)";
        List<List<Object>> rows =
                IntStream.range(-50, 50)
                        .mapToObj(
                                i ->
                                        List.<Object>of(
                                                i == 3
                                                        ? new BigDecimal("-" + "9".repeat(38))
                                                        : i == 7
                                                                ? BigDecimal.TEN.pow(25)
                                                                : BigDecimal.valueOf(
                                                                        i * 1_000_000_000_000L)))
                        .toList();
        try (TestContext host = TestContext.host();
                TestContext device = TestContext.cudf()) {
            assertThat(calculate(device, sql, rows)).isEqualTo(calculate(host, sql, rows));
            assertThat(device.hostEvaluatedRows()).isEqualTo(4);
        }
    }

    /** The fields of the ROW are the outputs of a calc. */
    private static List<List<Object>> calculate(
            TestContext context, String row, List<List<Object>> rows) {
        KernelCase sql = expression(row);
        List<RexNode> outputs = ((RexCall) SqlExpressions.parse(sql)).getOperands();
        List<LogicalType> types = SqlExpressions.types(sql);
        return StepRuns.run(
                SqlExpressions.compiler("UTC")
                        .calc(null, outputs, Collections.nCopies(outputs.size(), "x"), types)
                        .create(context),
                context,
                types,
                rows,
                rows.size());
    }
}
