package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.batch.Batch;
import org.apache.flink.annotation.Internal;

/** The end of a pipeline: turns its batches into Flink's records, in their order. */
@Internal
public interface Terminal extends AutoCloseable {
    /** Takes over the batch. Releases the task's permit before it emits. */
    void write(Batch batch);

    /** Whether the batches stay in the engine, so that the CPU has no work with their rows. */
    default boolean staysInEngine() {
        return false;
    }

    /** Emits whatever is still held. */
    void finish();

    @Override
    void close();
}
