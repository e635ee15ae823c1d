package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.batch.Batch;
import org.apache.flink.annotation.Internal;

/**
 * The end of a stage's pipeline. It turns batches, in their order, into the records that the Flink
 * operator emits, such as rows or exchange blocks.
 */
@Internal
public interface Terminal extends AutoCloseable {
    /**
     * Takes a batch, which it then owns. Emitting may block, so it releases the task's permit
     * first.
     */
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
