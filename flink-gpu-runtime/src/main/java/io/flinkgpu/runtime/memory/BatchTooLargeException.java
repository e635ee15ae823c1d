package io.flinkgpu.runtime.memory;

import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Thrown when work does not fit in engine memory, even after spilling and waiting for the other
 * tasks.
 */
@Internal
public final class BatchTooLargeException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BatchTooLargeException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
