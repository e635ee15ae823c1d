package io.flinkgpu.runtime.memory;

import org.apache.flink.annotation.Internal;

/**
 * Thrown when the GPU has failed in a way that only a restart of the process mends. The message
 * says how.
 */
@Internal
public final class EngineLostException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public EngineLostException(String message, Throwable cause) {
        super(message, cause);
    }
}
