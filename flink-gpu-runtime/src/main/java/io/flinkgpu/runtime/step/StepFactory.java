package io.flinkgpu.runtime.step;

import java.io.Serializable;
import org.apache.flink.annotation.Internal;

/** The description of a step that travels in the job graph. */
@Internal
public interface StepFactory<I> extends Serializable {
    Step<I> create(StepContext context);

    /** Whether its steps can become {@linkplain Step#isSatisfied satisfied}. */
    default boolean stopsEarly() {
        return false;
    }

    /** Whether its results may be wrong unless all rows with some key are in one task. */
    default boolean needsWholeKeys() {
        return true;
    }
}
