package io.flinkgpu.runtime.calc;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.expression.PlannedExpression;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Filters and projects, as Flink's Calc does. It keeps the rows that meet a condition, and then
 * computes the output columns for those rows alone.
 */
@Internal
public final class CalcStep implements Step<Batch> {
    /**
     * @param condition over the input, or null to keep every row
     * @param kept the input columns that the outputs read
     * @param outputs over the kept columns
     */
    public record Factory(
            @Nullable PlannedExpression condition, int[] kept, List<PlannedExpression> outputs)
            implements StepFactory<Batch> {
        @Override
        public Step<Batch> create(StepContext context) {
            return new CalcStep(this, context);
        }

        @Override
        public boolean needsWholeKeys() {
            return false;
        }
    }

    private final TaskMemory memory;
    private final int[] kept;
    private final Scope resources = new Scope();
    private final BatchQueue pending = resources.own(new BatchQueue());
    private final @Nullable Projection condition;
    private final Projection outputs;

    private CalcStep(Factory plan, StepContext context) {
        this.memory = context.memory();
        this.kept = plan.kept();
        this.condition =
                plan.condition() == null
                        ? null
                        : resources.own(new Projection(List.of(plan.condition()), context));
        this.outputs = resources.own(new Projection(plan.outputs(), context));
    }

    @Override
    public void add(Batch input) {
        pending.add(memory.hold(input));
    }

    @Override
    public void finish() {}

    @Override
    public @Nullable Batch next() {
        Optional<Batch> result = Optional.empty();
        while (result.isEmpty() && !pending.isEmpty()) {
            result = pending.consumeOrHalve(memory, this::calculate);
        }
        return result.orElse(null);
    }

    /**
     * Flink raises the error of the first row that fails, but this goes column by column. So a
     * batch that fails is halved until that row stands alone.
     */
    private Optional<Batch> calculate(Batch input) {
        try (Batch rows = filter(input)) {
            return Optional.of(outputs.evaluate(rows));
        } catch (FlinkCodeException e) {
            if (input.rowCount() < 2) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private Batch filter(Batch input) {
        if (condition == null) {
            return input.select(kept);
        }
        try (Batch mask = condition.evaluate(input);
                Batch columns = input.select(kept)) {
            return memory.engine().filter(columns, mask.column(0));
        }
    }

    @Override
    public void close() {
        resources.close();
    }
}
