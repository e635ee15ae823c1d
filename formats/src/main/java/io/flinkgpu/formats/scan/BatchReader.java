package io.flinkgpu.formats.scan;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.TaskMemory;
import java.util.function.IntFunction;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Reads some rows of a split, and gives them as batches in the task's engine. A split becomes a
 * list of these readers, which the scan drains one after another.
 */
@Internal
public interface BatchReader extends AutoCloseable {
    int MAX_BATCH_ROWS = 1 << 28;

    /**
     * Starts reading in the background if host memory is free for it. Never blocks.
     *
     * @return whether bytes are being read or wait to be decoded
     */
    default boolean readAhead() {
        return false;
    }

    /**
     * Whether the reader has not started, and its batch has room for as many rows again as it last
     * took.
     */
    default boolean hasRoom() {
        return false;
    }

    /**
     * Takes over the first rows of a later reader, as many as fit in the batch of this one.
     *
     * @param later must not have started
     * @return whether it took all of them
     */
    default boolean takeRowsFrom(BatchReader later) {
        return false;
    }

    /** The next batch, which the caller closes, or null after the last. */
    @Nullable Batch next();

    @Override
    void close();

    /**
     * Makes a batch of as many of the wanted rows as fit in the engine's memory, by halving their
     * number until they do.
     *
     * @param firstRows makes a batch of so many rows. It may be called again.
     */
    static Batch largestThatFits(TaskMemory memory, int wanted, IntFunction<Batch> firstRows) {
        for (int rows = wanted; ; rows /= 2) {
            int count = rows;
            try {
                return memory.retry(() -> firstRows.apply(count));
            } catch (BatchTooLargeException e) {
                if (count == 1) {
                    throw e;
                }
            }
        }
    }
}
