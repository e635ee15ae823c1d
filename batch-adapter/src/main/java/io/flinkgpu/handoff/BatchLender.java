package io.flinkgpu.handoff;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.StepContext;
import java.io.Serializable;
import org.apache.flink.annotation.Internal;

/** Shows one task's batches to a consumer, in the form that it takes. */
@Internal
public interface BatchLender<T> {
    /** Takes over the batch. */
    void lend(Batch batch, BatchConsumer<T> consumer) throws Exception;

    /** The description of a lender that travels in the job graph. */
    interface Factory<T> extends Serializable {
        BatchLender<T> create(StepContext context);
    }
}
