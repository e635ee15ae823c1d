package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Chains several steps so that they act as one. Each of them must give its output as its input
 * comes, and hold none back for the end.
 */
@Internal
public final class StepSequence implements Step<Batch> {
    /** Has at least one step. */
    public record Factory(List<StepFactory<Batch>> steps) implements StepFactory<Batch> {
        @Override
        public Step<Batch> create(StepContext context) {
            try (Scope made = new Scope()) {
                return new StepSequence(
                        steps.stream().map(step -> made.own(step.create(context))).toList(),
                        made.transfer());
            }
        }

        @Override
        public boolean needsWholeKeys() {
            return steps.stream().anyMatch(StepFactory::needsWholeKeys);
        }
    }

    private final List<Step<Batch>> steps;
    private final Scope resources;

    private StepSequence(List<Step<Batch>> steps, Scope resources) {
        this.steps = steps;
        this.resources = resources;
    }

    @Override
    public void add(Batch input) {
        steps.get(0).add(input);
    }

    @Override
    public void finish() {}

    @Override
    public @Nullable Batch next() {
        return next(steps.size() - 1);
    }

    private @Nullable Batch next(int index) {
        Step<Batch> step = steps.get(index);
        Batch output = step.next();
        while (output == null && index > 0) {
            Batch input = next(index - 1);
            if (input == null) {
                return null;
            }
            if (input.rowCount() == 0) {
                input.close();
            } else {
                step.add(input);
                output = step.next();
            }
        }
        return output;
    }

    @Override
    public void close() {
        resources.close();
    }
}
