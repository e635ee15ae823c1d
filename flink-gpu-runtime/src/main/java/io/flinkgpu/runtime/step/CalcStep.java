package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.expression.Computation;
import io.flinkgpu.runtime.expression.Evaluator;
import io.flinkgpu.runtime.memory.TaskMemory;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Keeps the rows that meet a condition, then computes the output columns on those rows alone. */
@Internal
public final class CalcStep implements Step<Batch> {
    /**
     * @param condition over the input, or null to keep every row
     * @param kept the input columns that the outputs read
     * @param outputs over the kept columns
     */
    public record Factory(@Nullable Computation condition, int[] kept, List<Computation> outputs)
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
    private final @Nullable Evaluator condition;
    private final List<Evaluator> outputs;

    private CalcStep(Factory plan, StepContext context) {
        this.memory = context.memory();
        this.kept = plan.kept();
        this.condition =
                plan.condition() == null
                        ? null
                        : resources.own(new Evaluator(plan.condition(), context));
        this.outputs =
                plan.outputs().stream()
                        .map(output -> resources.own(new Evaluator(output, context)))
                        .toList();
    }

    @Override
    public void add(Batch input) {
        pending.add(memory.hold(input));
    }

    @Override
    public void finish() {}

    @Override
    public @Nullable Batch next() {
        return pending.isEmpty() ? null : pending.consumeSome(memory, this::calculate);
    }

    private Batch calculate(Batch input) {
        try (Batch rows = filter(input)) {
            return Batch.build(outputs.size(), rows.rowCount(), i -> outputs.get(i).evaluate(rows));
        }
    }

    private Batch filter(Batch input) {
        if (condition == null) {
            return input.select(kept);
        }
        try (Column mask = condition.evaluate(input);
                Batch columns = input.select(kept)) {
            return memory.engine().filter(columns, mask);
        }
    }

    @Override
    public void close() {
        resources.close();
    }
}
