package io.flinkgpu.runtime.step;

import java.io.Serializable;
import org.apache.flink.annotation.Internal;

/**
 * Creates a step in each task. It is the serializable description of the step that travels in the
 * job graph.
 */
@Internal
public interface StepFactory<I> extends Serializable {
    Step<I> create(StepContext context);

    /** Whether the step may need only its first rows; see {@link Step#isSatisfied}. */
    default boolean stopsEarly() {
        return false;
    }

    /**
     * Whether all rows with the same key have to reach the same task. If no step of a stage needs
     * that, Flink may split a skewed partition among several tasks.
     */
    default boolean needsWholeKeys() {
        return true;
    }
}
