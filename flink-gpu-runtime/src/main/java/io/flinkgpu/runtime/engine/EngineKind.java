package io.flinkgpu.runtime.engine;

import java.util.Locale;
import org.apache.flink.annotation.Internal;

/**
 * Names the two implementations of {@link Engine}: cuDF on the GPU, and the host engine on the CPU.
 */
@Internal
public enum EngineKind {
    CUDF,
    HOST;

    /** The name in options, logs and metrics. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
