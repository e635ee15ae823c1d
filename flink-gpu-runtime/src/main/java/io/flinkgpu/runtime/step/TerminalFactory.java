package io.flinkgpu.runtime.step;

import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;

/**
 * Creates a {@link Terminal} in each task. It is the serializable description that travels in the
 * job graph.
 */
@Internal
public interface TerminalFactory<O> extends Serializable {
    Terminal create(StepContext context, Consumer<O> output);
}
