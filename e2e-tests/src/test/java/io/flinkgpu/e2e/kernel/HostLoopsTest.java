package io.flinkgpu.e2e.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.calc.ConditionEvaluator;
import io.flinkgpu.runtime.expression.AppendedColumns;
import io.flinkgpu.runtime.expression.Condition;
import io.flinkgpu.runtime.expression.PlannedExpression;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The loops give the bits of Flink's generated code. */
class HostLoopsTest {
    static Stream<String> calls() {
        return Stream.concat(
                Stream.of(
                                "LN", "LOG", "LOG2", "LOG10", "EXP", "SIN", "COS", "TAN", "COT",
                                "ASIN", "ACOS", "ATAN", "SINH", "COSH", "TANH")
                        .map(
                                name ->
                                        "%1$s(double) + %1$s(int) + %1$s(big) + %1$s(money)"
                                                .formatted(name)),
                Stream.of(
                        "POWER(double, double2) + POWER(double, 3) + POWER(1.5, int) + POWER(money, rate) + POWER(double, 0.1e0)",
                        "LOG(double, double2) + LOG(2, big) + LOG(money, 7.25) + ATAN2(double, double2) + ATAN2(money, rate)",
                        "SHA224(text) || SHA256(essay) || SHA384(blank) || SHA512(text) || SHA2(text, 256) || SHA2(foreign, 384)",
                        "CASE WHEN bool THEN SHA256(text) END",
                        "CASE WHEN bool THEN LN(double) + POWER(int, double) END"));
    }

    @ParameterizedTest
    @MethodSource("calls")
    void giveFlinksValues(String sql) {
        KernelCase parsed = new KernelCase(List.of(), sql, "UTC", KernelCase.Declines.NOTHING);
        List<LogicalType> types = SqlExpressions.types(parsed);
        Condition looping =
                SqlExpressions.compiler("UTC").condition(SqlExpressions.parse(parsed), types);
        List<AppendedColumns> before =
                looping.extensions().subList(0, looping.extensions().size() - 1);
        AppendedColumns.HostCall loops =
                (AppendedColumns.HostCall) looping.extensions().get(before.size());
        AppendedColumns.HostCall code =
                new AppendedColumns.HostCall(
                        loops.code(),
                        loops.arguments(),
                        loops.guard(),
                        loops.types(),
                        loops.calling());
        assertThat(loops.loops()).hasSameSizeAs(loops.types());

        int width = types.size() + before.size();
        try (TestContext context = TestContext.host();
                Batch rows = rows(parsed, context)) {
            for (int i = 0; i < loops.types().size(); i++) {
                PlannedExpression result =
                        PlannedExpression.column(width + i, loops.types().get(i));
                assertThat(values(before, loops, result, rows, context))
                        .as(loops.loops().get(i).toString())
                        .isEqualTo(values(before, code, result, rows, context));
            }
        }
    }

    private static Batch rows(KernelCase sql, TestContext context) {
        Random random = new Random(1);
        try (BatchWriter writer =
                new BatchWriter(SqlExpressions.types(sql), context.engine().hostAllocator())) {
            for (int row = 0; row < 500; row++) {
                Input.Kind kind = row % 2 == 0 ? Input.Kind.ORDINARY : Input.Kind.EDGE;
                writer.write(
                        GenericRowData.of(
                                sql.columns().stream()
                                        .map(
                                                column ->
                                                        random.nextInt(7) == 0
                                                                ? null
                                                                : Input.named(column)
                                                                        .next(kind, random))
                                        .toArray()));
            }
            return writer.take();
        }
    }

    private static List<List<Object>> values(
            List<AppendedColumns> before,
            AppendedColumns call,
            PlannedExpression result,
            Batch rows,
            TestContext context) {
        Condition condition =
                new Condition(Stream.concat(before.stream(), Stream.of(call)).toList(), result);
        try (ConditionEvaluator evaluator = new ConditionEvaluator(condition, context);
                Batch values = Batch.of(evaluator.evaluate(rows))) {
            return TestBatches.rows(context.engine(), values);
        }
    }
}
