package io.flinkgpu.runtime.calc;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.KernelResult;
import io.flinkgpu.runtime.expression.AppendedColumns;
import io.flinkgpu.runtime.expression.CallPolicy;
import io.flinkgpu.runtime.expression.PlannedExpression;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a list of expressions over a batch, with the engine's kernels where it can. Rows that
 * they decline are taken out, the kernels run again on the rest, and Flink's generated code
 * evaluates only the rows that were taken out. Only Flink's code raises SQL errors.
 */
@Internal
public final class Projection implements AutoCloseable {
    /** A round finds the rows that one check of a kernel declines. */
    private static final int MOST_ROUNDS = 16;

    /** The kernels give up once they are left with less than one row in so many. */
    private static final int LEAST_SHARE = 8;

    private final List<PlannedExpression> outputs;
    private final StepContext context;
    private final Map<Integer, HostFunction> flinkCode = new HashMap<>();
    private final Scope resources = new Scope();

    /**
     * The kernels' values for an output.
     *
     * @param rows null for all
     */
    private record Answer(Column values, @Nullable RowSubset rows) {}

    public Projection(List<PlannedExpression> outputs, StepContext context) {
        this.outputs = outputs;
        this.context = context;
    }

    /**
     * Borrows the batch; the caller closes the result. Call it inside a retry.
     *
     * @throws FlinkCodeException for the first output that fails in some row
     */
    public Batch evaluate(Batch batch) {
        try (Scope scope = new Scope()) {
            Map<Integer, Answer> answers = runKernels(batch, scope);
            return Batch.build(
                    outputs.size(), batch.rowCount(), i -> complete(i, answers.get(i), batch));
        }
    }

    private Map<Integer, Answer> runKernels(Batch batch, Scope scope) {
        Engine engine = context.engine();
        Map<Integer, Answer> answers = new HashMap<>();
        List<Integer> open = IntStream.range(0, outputs.size()).boxed().toList();
        RowSubset rows = null;
        for (int round = 0; round < MOST_ROUNDS; round++) {
            List<KernelResult> results;
            try (Batch input =
                    rows == null ? batch.retain() : rows.of(batch, columnsReadBy(open))) {
                results =
                        engine.evaluateAll(
                                open.stream().map(i -> outputs.get(i).kernels()).toList(), input);
            }
            results.forEach(scope::own);
            List<Integer> stillOpen = new ArrayList<>();
            List<Column> masks = new ArrayList<>();
            for (int i = 0; i < open.size(); i++) {
                if (results.get(i) instanceof KernelResult.Values values) {
                    answers.put(open.get(i), new Answer(values.column(), rows));
                } else if (results.get(i) instanceof KernelResult.DeclinedRows declined) {
                    stillOpen.add(open.get(i));
                    masks.add(declined.mask());
                }
            }
            if (stillOpen.isEmpty()) {
                break;
            }
            open = stillOpen;
            rows =
                    (rows == null ? RowSubset.all(engine, scope, batch.rowCount()) : rows)
                            .without(masks);
            if ((long) rows.count() * LEAST_SHARE < batch.rowCount()) {
                break;
            }
        }
        return answers;
    }

    private int[] columnsReadBy(List<Integer> some) {
        return some.stream()
                .flatMapToInt(i -> Arrays.stream(calculated(i).flinkInputs()))
                .distinct()
                .toArray();
    }

    /** No engine declines any other kind. */
    private PlannedExpression.Calculated calculated(int output) {
        return (PlannedExpression.Calculated) outputs.get(output);
    }

    private Column complete(int output, @Nullable Answer answer, Batch batch) {
        if (answer == null) {
            return evaluateOnHost(output, batch);
        }
        RowSubset rows = answer.rows();
        if (rows == null) {
            return answer.values().retain();
        }
        RowSubset declined = rows.others();
        try (Batch input = declined.of(batch, calculated(output).flinkInputs());
                Column values = evaluateOnHost(output, input)) {
            return rows.merge(answer.values(), declined, values);
        }
    }

    private Column evaluateOnHost(int output, Batch batch) {
        PlannedExpression.Calculated calculated = calculated(output);
        HostFunction function =
                flinkCode.computeIfAbsent(
                        output,
                        unused ->
                                resources.own(
                                        new HostFunction(
                                                new AppendedColumns.HostCall(
                                                        calculated.flinkCode(),
                                                        calculated.flinkInputs(),
                                                        null,
                                                        List.of(calculated.type()),
                                                        CallPolicy.ANY_THREAD),
                                                context)));
        try (Batch result = function.evaluate(batch)) {
            return result.column(0).retain();
        }
    }

    @Override
    public void close() {
        resources.close();
    }
}
