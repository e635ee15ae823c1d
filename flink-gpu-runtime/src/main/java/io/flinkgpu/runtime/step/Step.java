package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.batch.Batch;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * One relational operator, such as a filter, a join or a sort, within a stage's pipeline. It takes
 * inputs and gives batches, on one thread. The first step of a pipeline takes Flink's records
 * (rows, file splits or exchange blocks); the others take batches.
 *
 * <p>After each {@link #add}, and after {@link #finish}, the caller calls {@link #next} until it
 * returns null.
 *
 * <p>Two rules let a step work when memory is short. Between calls it keeps batches only as
 * spillable handles, so that other tasks can take their room. And it allocates engine memory only
 * inside {@link io.flinkgpu.runtime.memory.TaskMemory#retry}, which frees memory and runs the work
 * again after a failure.
 */
@Internal
public interface Step<I> extends AutoCloseable {
    /**
     * Takes the next input. If that is a batch, the step now owns it and has to close it. If it is
     * a row, the step has to copy what it keeps, because the producer may reuse the row.
     */
    void add(I input);

    /** Tells the step that its input has ended. */
    void finish();

    /**
     * Returns the next batch, which the caller closes, or null if the step needs more input or is
     * done.
     */
    @Nullable Batch next();

    /** Whether the step needs no more input, as a LIMIT does once it has its rows. */
    default boolean isSatisfied() {
        return false;
    }

    /** Frees all that the step holds, whether or not it has finished. */
    @Override
    void close();
}
