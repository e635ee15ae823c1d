package io.flinkgpu.runtime.calc;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.expression.AppendedColumns;
import io.flinkgpu.runtime.expression.Condition;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;

/**
 * Evaluates a {@link Condition} within one call, for a step such as a join that tests rows in the
 * middle of its own work. If that work is retried, Flink's code runs again for the same rows.
 */
@Internal
public final class ConditionEvaluator implements AutoCloseable {
    private final Scope resources = new Scope();
    private final List<UnaryOperator<Batch>> extensions = new ArrayList<>();
    private final Projection test;

    public ConditionEvaluator(Condition condition, StepContext context) {
        for (AppendedColumns extension : condition.extensions()) {
            if (extension instanceof AppendedColumns.HostCall call) {
                context.expectHostWork();
                extensions.add(resources.own(new HostFunction(call, context))::evaluate);
            } else {
                extensions.add(
                        resources.own(
                                        new Projection(
                                                ((AppendedColumns.Computed) extension).columns(),
                                                context))
                                ::evaluate);
            }
        }
        this.test = resources.own(new Projection(List.of(condition.test()), context));
    }

    /** Borrows the batch; the caller closes the mask. Call it inside a retry. */
    public Column evaluate(Batch batch) {
        try (Scope scope = new Scope()) {
            Batch extended = batch;
            for (UnaryOperator<Batch> extension : extensions) {
                extended = scope.own(extended.withColumnsOf(scope.own(extension.apply(extended))));
            }
            return scope.own(test.evaluate(extended)).column(0).retain();
        }
    }

    @Override
    public void close() {
        resources.close();
    }
}
