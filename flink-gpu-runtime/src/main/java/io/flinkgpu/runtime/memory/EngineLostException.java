package io.flinkgpu.runtime.memory;

import org.apache.flink.annotation.Internal;

/** The GPU has failed for as long as this process lives. The message says how. */
@Internal
public final class EngineLostException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public EngineLostException(String message, Throwable cause) {
        super(message, cause);
    }
}
