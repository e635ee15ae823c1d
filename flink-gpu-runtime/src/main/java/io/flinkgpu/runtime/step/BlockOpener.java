package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.memory.SpillableBatch;
import java.io.Serializable;
import org.apache.flink.annotation.Internal;

/** Turns the records of an exchange into handles on their batches, moving no data to the engine. */
@Internal
public interface BlockOpener<B> extends Serializable {
    /** The caller closes the handle. */
    SpillableBatch open(B block, StepContext context);

    /**
     * Identifies a block's content. All readers of a block get the same number, and it changes if
     * the producer runs again and gives other rows.
     */
    long fingerprint(B block);
}
