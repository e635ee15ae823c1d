package io.flinkgpu.e2e.kernel;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.expression.Literals;
import io.flinkgpu.planner.expression.SafeExpressions;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.PlannedExpression;
import io.flinkgpu.runtime.signature.Types;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;

/** One case on seeded rows, with the answers of Flink's generated code. */
final class Trial implements AutoCloseable {
    private static final int ROWS = 100;
    private static final int SINGLE_ROWS = Integer.getInteger("flinkgpu.test.single-rows", 16);
    private static final String FAILURE = "a decline, since Flink fails with ";

    private final KernelCase sql;
    private final List<LogicalType> types;
    private final PlannedExpression.Calculated compiled;
    private final MapFunction<RowData, RowData> flinkCode;
    private final Engine host;
    private final Random random;

    Trial(KernelCase sql, TestContext host) throws Exception {
        this.sql = sql;
        this.host = host.engine();
        types = SqlExpressions.types(sql);
        compiled = SqlExpressions.compile(sql);
        random = new Random(sql.toString().hashCode() + Long.getLong("flinkgpu.test.seed", 0));
        flinkCode = compiled.flinkCode().newInstance(getClass().getClassLoader());
        FunctionUtils.setFunctionRuntimeContext(flinkCode, host.runtimeContext());
        FunctionUtils.openFunction(flinkCode, DefaultOpenContext.INSTANCE);
    }

    Expression kernels() {
        return requireNonNull(compiled.kernels());
    }

    /** The case means something only if Flink answers its ordinary rows. */
    void checkFlinkAnswers() {
        assertThat(
                        flinksAnswers(rows(Input.Kind.ORDINARY, true)).stream()
                                .filter(answer -> answer.startsWith(FAILURE))
                                .findAny())
                .matches(
                        failure ->
                                failure.isPresent()
                                        == (sql.declines() == KernelCase.Declines.ANYTHING));
    }

    /** Rows may be dropped before an expression that is declared unable to fail. */
    void checkDeclaredFailures() {
        if (SafeExpressions.cannotFail(SqlExpressions.parse(sql))) {
            for (Input.Kind kind :
                    List.of(Input.Kind.ORDINARY, Input.Kind.EDGE, Input.Kind.MISTYPED)) {
                assertThat(flinksAnswers(rows(kind, true)))
                        .as("%s, which is declared unable to fail, on %s rows", sql, kind)
                        .filteredOn(answer -> answer.startsWith(FAILURE))
                        .isEmpty();
            }
        }
    }

    void compareOrdinaryRows(Engine engine) {
        checkHardRows(
                engine,
                rows(Input.Kind.ORDINARY, true),
                sql.declines().compareTo(KernelCase.Declines.QUIRKS) >= 0);
    }

    /** With and without NULLs, on no rows, and with literals in place of columns. */
    void compare(Engine engine) {
        if (sql.declines().compareTo(KernelCase.Declines.QUIRKS) >= 0) {
            compareOrdinaryRows(engine);
            checkHardRows(engine, rows(Input.Kind.MISTYPED, false), true);
            return;
        }
        List<GenericRowData> complete = rows(Input.Kind.ORDINARY, false);
        List<GenericRowData> sparse = rows(Input.Kind.ORDINARY, true);
        for (List<GenericRowData> rows : List.of(complete, sparse, List.<GenericRowData>of())) {
            check(engine, kernels(), rows, false);
        }
        int columns = types.size();
        int nullColumn = random.nextInt(columns);
        checkWithLiterals(
                engine, column -> column == nullColumn, new GenericRowData(columns), sparse);
        checkWithLiterals(engine, column -> true, complete.get(0), sparse.subList(0, 3));
        for (int i = 0; columns > 1 && i < columns; i++) {
            int folded = i;
            checkWithLiterals(engine, column -> column == folded, complete.get(i + 1), sparse);
        }
        checkHardRows(
                engine, rows(Input.Kind.EDGE, true), sql.declines() == KernelCase.Declines.EDGES);
        if (types.stream().anyMatch(Types::isText)) {
            checkHardRows(
                    engine, rows(Input.Kind.DAMAGED, false).subList(0, SINGLE_ROWS / 4), true);
            checkHardRows(engine, rows(Input.Kind.MISTYPED, false), true);
        }
    }

    /** One row can make a batch decline, so the rows are then tried one by one. */
    private void checkHardRows(Engine engine, List<GenericRowData> rows, boolean mayDecline) {
        if (!check(engine, kernels(), rows, mayDecline)) {
            List<GenericRowData> answered =
                    rows.stream()
                            .distinct()
                            .limit(SINGLE_ROWS)
                            .filter(row -> check(engine, kernels(), List.of(row), true))
                            .toList();
            check(engine, kernels(), answered, true);
        }
    }

    private List<GenericRowData> rows(Input.Kind kind, boolean withNulls) {
        List<Input> inputs = sql.columns().stream().map(Input::named).toList();
        return Stream.generate(
                        () ->
                                GenericRowData.of(
                                        inputs.stream()
                                                .map(
                                                        input ->
                                                                withNulls && random.nextInt(7) == 0
                                                                        ? null
                                                                        : input.next(kind, random))
                                                .toArray()))
                .limit(ROWS)
                .toList();
    }

    private void checkWithLiterals(
            Engine engine,
            IntPredicate folded,
            GenericRowData values,
            List<GenericRowData> others) {
        List<GenericRowData> rows =
                others.stream()
                        .map(
                                row ->
                                        GenericRowData.of(
                                                IntStream.range(0, types.size())
                                                        .mapToObj(
                                                                i ->
                                                                        (folded.test(i)
                                                                                        ? values
                                                                                        : row)
                                                                                .getField(i))
                                                        .toArray()))
                        .toList();
        check(engine, fold(kernels(), folded, values), rows, false);
    }

    /** Whether the kernels answered. */
    private boolean check(
            Engine engine, Expression tried, List<GenericRowData> rows, boolean mayDecline) {
        String what = tried.equals(kernels()) ? sql.toString() : sql + " with literals";
        try (Scope scope = new Scope()) {
            Optional<Column> result =
                    engine.evaluate(
                            tried, scope.own(engine.upload(scope.own(batch(engine, rows)))));
            if (result.isEmpty()) {
                assertThat(mayDecline)
                        .as(
                                () ->
                                        what
                                                + " is declined on "
                                                + rows.size()
                                                + " rows such as "
                                                + describe(rows.get(0)))
                        .isTrue();
                return false;
            }
            Batch answers = scope.own(engine.download(scope.own(Batch.of(result.get()))));
            assertThat(answers.types()).containsExactly(tried.type());
            assertThat(answers.rowCount()).isEqualTo(rows.size());
            List<String> expected = flinksAnswers(rows);
            BatchRow answer = new BatchRow(answers);
            for (int i = 0; i < rows.size(); i++) {
                answer.moveTo(i);
                GenericRowData row = rows.get(i);
                assertThat(result(answer))
                        .as(() -> what + " on " + describe(row) + " among " + rows.size() + " rows")
                        .isEqualTo(expected.get(i));
            }
            return true;
        }
    }

    private Batch batch(Engine engine, List<GenericRowData> rows) {
        try (BatchWriter writer = new BatchWriter(types, engine.hostAllocator())) {
            rows.forEach(writer::write);
            return writer.take();
        }
    }

    private List<String> flinksAnswers(List<GenericRowData> rows) {
        List<String> answers = new ArrayList<>();
        try (Batch all = batch(host, rows);
                Batch inputs = all.select(compiled.flinkInputs())) {
            BatchRow row = new BatchRow(inputs);
            for (int i = 0; i < rows.size(); i++) {
                row.moveTo(i);
                try {
                    answers.add(result(flinkCode.map(row)));
                } catch (Exception e) {
                    answers.add(FAILURE + e);
                }
            }
        }
        return answers;
    }

    private String result(RowData row) {
        return Shown.row(row, List.of(compiled.type()));
    }

    private String describe(GenericRowData row) {
        return IntStream.range(0, types.size())
                .mapToObj(
                        i ->
                                sql.columns().get(i)
                                        + "="
                                        + Shown.value(row.getField(i), types.get(i)))
                .collect(Collectors.joining(", "));
    }

    /**
     * Replaces some columns by literals of their values in a row. The only nested literal is NULL.
     */
    private static Expression fold(Expression expression, IntPredicate folded, GenericRowData row) {
        if (expression instanceof Expression.ColumnReference column
                && folded.test(column.index())) {
            Object value = row.getField(column.index());
            if (value != null && !PhysicalType.supports(column.type())) {
                return column;
            }
            return new Expression.Literal(
                    value == null ? null : Literals.convert(value), column.type());
        }
        if (expression instanceof Expression.Call call) {
            return new Expression.Call(
                    call.function(),
                    call.arguments().stream().map(argument -> fold(argument, folded, row)).toList(),
                    call.type(),
                    call.zone());
        }
        return expression;
    }

    @Override
    public void close() throws Exception {
        FunctionUtils.closeFunction(flinkCode);
    }
}
