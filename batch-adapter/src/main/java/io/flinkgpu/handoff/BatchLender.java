package io.flinkgpu.handoff;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.StepContext;
import java.io.Serializable;
import org.apache.flink.annotation.Internal;

/**
 * Converts one task's batches into the form that a {@link BatchConsumer} takes, and calls it with
 * them.
 */
@Internal
public interface BatchLender<T> {
    /** Takes over the batch. */
    void lend(Batch batch, BatchConsumer<T> consumer) throws Exception;

    /** The description of a lender that travels in the job graph. */
    interface Factory<T> extends Serializable {
        BatchLender<T> create(StepContext context);
    }
}
