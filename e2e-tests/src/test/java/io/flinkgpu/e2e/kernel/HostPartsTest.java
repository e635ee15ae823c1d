package io.flinkgpu.e2e.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.expression.Computation;
import io.flinkgpu.runtime.expression.Evaluator;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which subtrees without a kernel Flink's code evaluates by themselves. */
class HostPartsTest {
    private static KernelCase expression(String sql) {
        return new KernelCase(List.of(), sql, "UTC", KernelCase.Declines.NOTHING);
    }

    private static Computation.Calculated compile(ExpressionCompiler compiler, String sql) {
        return (Computation.Calculated)
                compiler.compile(
                        SqlExpressions.parse(expression(sql)),
                        SqlExpressions.types(expression(sql)),
                        "x");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "LN(double) * 2 + EXP(double2); a part of x: LN has no kernel, a part of x: EXP has no kernel",
                "SIN(LN(double) + 1) * 2; a part of x: SIN has no kernel",
                "LN(double) > 1 AND int > 1; a part of x: LN has no kernel",
                "LN(double) IN (1, 2) IS TRUE OR bool; a part of x: LN has no kernel",
                "CASE WHEN LN(double) > 1 THEN 1 ELSE int END; a part of x: LN has no kernel",
                "1 + CASE WHEN bool THEN LN(double) END; a part of x: LN has no kernel",
                "CARDINALITY(ARRAY[int]) + int; a part of x: kernels do not give the type ARRAY<INT> NOT NULL",
                "ARRAY_REVERSE(ints); x: kernels do not give the type ARRAY<INT>",
                "ARRAY_MAX(ints) + ints[1]; a part of x: ARRAY_MAX has no kernel",
                "ints[CAST(LN(double) AS INT)]; a part of x: LN has no kernel",
                "LN(double + 1); x: LN has no kernel",
                "int > 1 AND LN(double) > 1; x: LN has no kernel",
                "bool OR LN(double) > 1; x: LN has no kernel",
                "CASE WHEN bool THEN 1 WHEN LN(double) > 1 THEN 2 END; x: LN has no kernel",
                "IF(bool, LN(double), double); x: LN has no kernel"
            })
    void onlyWhatFlinkEvaluatesForEveryRowIsAPart(String sql, String explained) {
        ExpressionCompiler compiler = SqlExpressions.compiler("UTC");
        Computation.Calculated compiled = compile(compiler, sql);

        assertThat(compiler.hostExpressions()).hasSize(Math.max(compiled.hostParts().size(), 1));
        assertThat(String.join(", ", compiler.hostExpressions())).isEqualTo(explained);
    }

    @Test
    void aDecimalOfVaryingScaleIsNoPart() {
        assertThat(compile(SqlExpressions.compiler("UTC"), "ROUND(money, int) + 1").kernels())
                .isNull();
    }

    @Test
    void theEngineGetsThePartsAfterItsInput() {
        List<String> seen = new ArrayList<>();

        assertThat(evaluate("CHAR_LENGTH(TO_BASE64(text)) + int", seen)).containsExactly(5, 2);
        assertThat(seen).containsExactly("[[abc, 1, YWJj], [, 2, ]]");
    }

    /** As a column, the missing value would be -1. */
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "MAP['abc', 7][text] + int; [8, null]; 0",
                "CHAR_LENGTH(text) + ARRAY[7][int]; [10, null]; 0",
                "CHAR_LENGTH(text) + ARRAY[7, 8][int]; [10, 8]; 1"
            })
    void aPartWithANullThatItsTypeDeniesNeverReachesTheEngine(
            String sql, String answers, int calls) {
        List<String> seen = new ArrayList<>();

        assertThat(evaluate(sql, seen)).hasToString(answers);
        assertThat(seen).hasSize(calls);
    }

    /**
     * Evaluates two rows of the columns text and int. The engine notes its inputs, and stands for a
     * GPU that declines, after which Flink's code evaluates the whole.
     */
    private static List<Object> evaluate(String sql, List<String> seen) {
        Computation computation = compile(SqlExpressions.compiler("UTC"), sql);
        Engine host = new HostEngine(1 << 20);
        Engine device =
                (Engine)
                        Proxy.newProxyInstance(
                                HostPartsTest.class.getClassLoader(),
                                new Class<?>[] {Engine.class},
                                (proxy, method, arguments) -> {
                                    if (method.getName().equals("evaluate")) {
                                        seen.add(
                                                TestBatches.rows(host, (Batch) arguments[1])
                                                        .toString());
                                    }
                                    return method.getName().equals("kind")
                                            ? EngineKind.CUDF
                                            : method.invoke(host, arguments);
                                });

        try (TestContext context = TestContext.of(device, 0);
                Evaluator evaluator = new Evaluator(computation, context);
                Batch input =
                        TestBatches.of(
                                host,
                                List.of(Input.TEXT.type, Input.INT.type),
                                List.of(List.of("abc", 1), List.of("", 2)));
                Batch result = Batch.of(evaluator.evaluate(input))) {
            return TestBatches.rows(host, result).stream().map(row -> row.get(0)).toList();
        }
    }
}
