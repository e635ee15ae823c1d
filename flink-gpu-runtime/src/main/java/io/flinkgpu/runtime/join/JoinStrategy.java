package io.flinkgpu.runtime.join;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.BatchQueue;
import org.jspecify.annotations.Nullable;

/**
 * One way of joining probe rows with a build side: in memory, by hash partitions or by chunks. It
 * is called as a {@link Step} is, but takes handles, so that rows can pass from one joiner to
 * another without entering the engine.
 *
 * <p>When a join is done in several passes, the rows of either side may have one more column than
 * the plan lists: a mask of those that would come out by themselves, as far as is known.
 */
interface JoinStrategy extends AutoCloseable {
    /** Empties the queue. */
    void add(BatchQueue probeRows);

    void finish();

    @Nullable Batch next();

    @Override
    void close();
}
