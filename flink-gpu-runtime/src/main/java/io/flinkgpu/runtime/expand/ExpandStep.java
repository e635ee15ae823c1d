package io.flinkgpu.runtime.expand;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.StepFactory;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Emits each batch once for each of several projections, as for grouping sets or the branches of a
 * union.
 */
@Internal
public final class ExpandStep implements Step<Batch> {
    /**
     * @param step gives all it has to give as soon as it gets a batch
     * @param copies how often each of its batches is given
     */
    public record Projection(StepFactory<Batch> step, int copies) implements Serializable {}

    /** Has at least one projection. */
    public record Factory(List<Projection> projections) implements StepFactory<Batch> {
        @Override
        public Step<Batch> create(StepContext context) {
            return new ExpandStep(this, context);
        }

        @Override
        public boolean needsWholeKeys() {
            return false;
        }
    }

    private final Factory plan;
    private final TaskMemory memory;
    private final Scope resources = new Scope();
    private final BatchQueue pending = resources.own(new BatchQueue());
    private final BatchQueue copies = resources.own(new BatchQueue());
    private final List<Step<Batch>> projections;

    /** The projection that got a batch last. */
    private int current;

    private ExpandStep(Factory plan, StepContext context) {
        this.plan = plan;
        this.memory = context.memory();
        this.projections =
                plan.projections().stream()
                        .map(projection -> resources.own(projection.step().create(context)))
                        .toList();
        this.current = projections.size() - 1;
    }

    @Override
    public void add(Batch input) {
        pending.add(memory.hold(input));
    }

    @Override
    public void finish() {}

    @Override
    public @Nullable Batch next() {
        if (copies.isEmpty()) {
            Batch batch = project();
            int count = plan.projections().get(current).copies();
            if (batch == null || count == 1) {
                return batch;
            }
            copies.add(memory.hold(batch));
            while (copies.size() < count) {
                copies.add(copies.first().share());
            }
        }
        return copies.takeFirst(memory);
    }

    private @Nullable Batch project() {
        Batch batch = projections.get(current).next();
        while (batch == null && !pending.isEmpty()) {
            current = (current + 1) % projections.size();
            projections
                    .get(current)
                    .add(
                            current == projections.size() - 1
                                    ? pending.takeFirst(memory)
                                    : pending.applyToFirst(memory, Batch::retain));
            batch = projections.get(current).next();
        }
        return batch;
    }

    @Override
    public void close() {
        resources.close();
    }
}
