package io.flinkgpu.formats.scan;

import io.flinkgpu.runtime.batch.Batch;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Some rows of a split, on their way into batches of the task's engine. */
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

    /** Whether it has not begun, and could take in as much again as it last did. */
    default boolean hasRoom() {
        return false;
    }

    /**
     * Takes over as many of the first rows of later work as its batch has room for.
     *
     * @param later has not begun
     * @return whether those were all
     */
    default boolean absorb(BatchReader later) {
        return false;
    }

    /** The next batch, which the caller closes, or null after the last. */
    @Nullable Batch next();

    @Override
    void close();
}
