package io.flinkgpu.runtime.sort;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.StepFactory;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Implements LIMIT and OFFSET: it passes on the input rows from an offset up to an end, in their
 * order.
 */
@Internal
public final class LimitStep implements Step<Batch> {
    /**
     * @param end the position after the last row wanted
     * @param stopsEarly whether the steps before it may leave out the rest of their work
     */
    public record Factory(long offset, long end, boolean stopsEarly) implements StepFactory<Batch> {
        @Override
        public Step<Batch> create(StepContext context) {
            return new LimitStep(this, context.memory());
        }

        @Override
        public boolean needsWholeKeys() {
            return false;
        }
    }

    private final Factory plan;
    private final TaskMemory memory;
    private final BatchQueue pending = new BatchQueue();
    private long position;

    private LimitStep(Factory plan, TaskMemory memory) {
        this.plan = plan;
        this.memory = memory;
    }

    @Override
    public void add(Batch input) {
        pending.add(memory.hold(input));
    }

    @Override
    public void finish() {}

    @Override
    public @Nullable Batch next() {
        if (pending.isEmpty()) {
            return null;
        }
        int rows = pending.first().rowCount();
        int from = clamp(plan.offset() - position, rows);
        int to = clamp(plan.end() - position, rows);
        position += rows;
        return pending.consumeFirst(
                memory,
                batch ->
                        to - from == rows
                                ? batch.retain()
                                : memory.engine().slice(batch, from, to));
    }

    private static int clamp(long row, int rows) {
        return (int) Math.max(0, Math.min(row, rows));
    }

    @Override
    public boolean isSatisfied() {
        return plan.stopsEarly() && position >= plan.end();
    }

    @Override
    public void close() {
        pending.close();
    }
}
