package io.flinkgpu.e2e.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.calc.CalcStep;
import io.flinkgpu.runtime.calc.ConditionEvaluator;
import io.flinkgpu.runtime.calc.HostCallStep;
import io.flinkgpu.runtime.expression.AppendedColumns;
import io.flinkgpu.runtime.expression.Condition;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.step.StepFactory;
import io.flinkgpu.runtime.step.StepSequence;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which calls Flink's code evaluates, for which rows, and in how many trips to the host. */
class HostCallExtractorTest {
    private static KernelCase expression(String sql) {
        return new KernelCase(List.of(), sql, "UTC", KernelCase.Declines.NOTHING);
    }

    private static Condition compile(ExpressionCompiler compiler, String sql) {
        return compiler.condition(
                SqlExpressions.parse(expression(sql)), SqlExpressions.types(expression(sql)));
    }

    /** A trip is shown as the numbers of columns that go and come, and ? if it has a guard. */
    private static String trips(Stream<AppendedColumns> extensions) {
        return extensions
                .filter(AppendedColumns.HostCall.class::isInstance)
                .map(AppendedColumns.HostCall.class::cast)
                .map(
                        call ->
                                call.arguments().length
                                        + ">"
                                        + call.types().size()
                                        + (call.guard() == null ? "" : "?"))
                .collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "LN(double) * 2 + EXP(double2); 2>2; LN, EXP",
                "LN(double) * LN(double); 1>1; LN",
                "SIN(LN(double) + 1) * 2; 1>1; SIN",
                "LN(double + double2 * int) + 1; 1>1; LN",
                "LN(int / int2) + 1; 2>1; LN",
                "LN(double) > 1 AND int > 1; 1>1; LN",
                "LN(double) IN (1, 2) IS TRUE OR bool; 1>1; LN",
                "CASE WHEN LN(double) > 1 THEN 1 ELSE int END; 1>1; LN",
                "CASE WHEN LN(double) > 1 THEN LN(double) END; 1>1; LN",
                "1 + CASE WHEN bool THEN LN(double) END; 1>1?; LN",
                "ints[CAST(LN(double) AS INT)]; 1>1; LN",
                "int > 1 AND LN(double) > 1; 1>1?; LN",
                "bool OR LN(double) > EXP(double); 1>2?; LN, EXP",
                "CASE WHEN bool THEN 1 WHEN LN(double) > 1 THEN EXP(double2) END; 1>1? 1>1?; LN, EXP",
                "IF(bool, LN(double), double); 1>1?; LN",
                "COALESCE(double2, LN(double)); 1>1; LN",
                "CASE WHEN RAND() < 0.5 THEN RAND(7) ELSE RAND(8) END; 2>2; RAND"
            })
    void aCallWithoutAKernelTakesOnlyItselfToTheHost(String sql, String trips, String functions) {
        ExpressionCompiler compiler = SqlExpressions.compiler("UTC");

        assertThat(trips(compile(compiler, sql).extensions().stream())).isEqualTo(trips);
        assertThat(compiler.hostExpressions())
                .map(Reason::cause)
                .map(
                        line ->
                                line.replaceAll(
                                        "a part of the condition: (\\w+) has no kernel.*", "$1"))
                .containsExactly(functions.split(", "));
    }

    @ParameterizedTest
    @CsvSource({
        "WHEN LN(double + %d) > 9 THEN 1, 200>1",
        "WHEN double > %1$d THEN LN(double2 + %1$d), 400>1"
    })
    void aLongCaseTakesOneTrip(String branch, String trips) {
        String sql =
                IntStream.rangeClosed(1, 200)
                        .mapToObj(branch::formatted)
                        .collect(Collectors.joining(" ", "CASE ", " END"));

        assertThat(trips(compile(SqlExpressions.compiler("UTC"), sql).extensions().stream()))
                .isEqualTo(trips);
    }

    @Test
    void aDecimalOfVaryingScaleIsNoPart() {
        ExpressionCompiler compiler = SqlExpressions.compiler("UTC");
        compile(compiler, "ROUND(money, int) + 1");

        assertThat(compiler.hostExpressions())
                .singleElement()
                .asString()
                .startsWith("the condition: ");
    }

    @Test
    void eachRandomValueIsDrawnOnceAndByAKernel() {
        assertThat(
                        compile(
                                        SqlExpressions.compiler("UTC"),
                                        "RAND() BETWEEN double AND 1 OR RAND() > 0")
                                .extensions())
                .singleElement()
                .isInstanceOfSatisfying(
                        AppendedColumns.Computed.class,
                        computed -> assertThat(computed.columns()).hasSize(3));
    }

    @Test
    void theOutputsReuseWhatTheConditionHasComputed() {
        KernelCase sql = expression("int > 0 AND LN(double) > 1 AND LOWER(text) <> 'a'");
        RexNode condition = SqlExpressions.parse(sql);
        List<RexNode> outputs =
                RelOptUtil.conjunctions(condition).stream()
                        .skip(1)
                        .map(test -> ((RexCall) test).getOperands().get(0))
                        .toList();
        List<StepFactory<Batch>> steps =
                ((StepSequence.Factory)
                                SqlExpressions.compiler("UTC")
                                        .calc(
                                                condition,
                                                outputs,
                                                List.of("a", "b"),
                                                SqlExpressions.types(sql)))
                        .steps();

        assertThat(steps).filteredOn(HostCallStep.Factory.class::isInstance).hasSize(1);
        assertThat(((CalcStep.Factory) steps.get(steps.size() - 1)).outputs())
                .hasSize(2)
                .noneMatch(output -> output.kernels() instanceof Expression.Call);
    }

    /** As a plain column, a missing value would be -1. */
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "MAP['abc', 7][text] + int; [8, null]",
                "CHAR_LENGTH(text) + ARRAY[7][int]; [10, null]",
                "CHAR_LENGTH(text) + ARRAY[7, 8][int]; [10, 8]"
            })
    void aPartKeepsANullThatItsTypeDenies(String sql, String answers) {
        ExpressionCompiler compiler = SqlExpressions.compiler("UTC", "ITEM");
        try (TestContext context = TestContext.host();
                ConditionEvaluator evaluator =
                        new ConditionEvaluator(compile(compiler, sql), context);
                Batch input =
                        TestBatches.of(
                                context.engine(),
                                List.of(Input.TEXT.type, Input.INT.type),
                                List.of(List.of("abc", 1), List.of("", 2)));
                Batch result = Batch.of(evaluator.evaluate(input))) {
            assertThat(compiler.hostExpressions())
                    .singleElement()
                    .asString()
                    .startsWith("a part of");
            assertThat(
                            TestBatches.rows(context.engine(), result).stream()
                                    .map(row -> row.get(0))
                                    .toList())
                    .hasToString(answers);
        }
    }
}
