package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.TaskMemory;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a step, and concatenates the small batches that a selective filter or join leaves before
 * the step sees them. On a busy GPU an operation waits as long for a hundred rows as for a million.
 */
@Internal
public final class CoalescedInput implements Step<Batch> {
    /** A batch is small below this fraction of the target size. */
    private static final int SMALL_DIVISOR = 8;

    private final Scope resources = new Scope();
    private final BatchQueue waiting = resources.own(new BatchQueue());
    private final Step<Batch> step;
    private final TaskMemory memory;
    private final long enoughBytes;
    private boolean finished;
    private boolean stepFinished;

    /** Takes over the step. */
    public CoalescedInput(Step<Batch> step, TaskMemory memory) {
        this.step = resources.own(step);
        this.memory = memory;
        this.enoughBytes = memory.targetBatchBytes() / SMALL_DIVISOR;
    }

    @Override
    public void add(Batch input) {
        waiting.add(memory.hold(input));
    }

    @Override
    public void finish() {
        finished = true;
    }

    @Override
    public @Nullable Batch next() {
        Batch output = step.next();
        while (output == null && feed()) {
            output = step.next();
        }
        return output;
    }

    /** Whether the step has been given something new. */
    private boolean feed() {
        if (!waiting.isEmpty() && (finished || waiting.weight() >= enoughBytes)) {
            step.add(waiting.takeCoalesced(memory));
            return true;
        }
        if (finished && !stepFinished) {
            stepFinished = true;
            step.finish();
            return true;
        }
        return false;
    }

    @Override
    public void close() {
        resources.close();
    }
}
