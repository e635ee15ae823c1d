package io.flinkgpu.runtime.engine.cudf.device;

import org.apache.flink.annotation.Internal;

/**
 * Thrown when the GPU is missing, too old, held by another process, or lost. The process can go on
 * without a GPU. The message is a clause that gives the reason.
 */
@Internal
public final class UnusableGpuException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnusableGpuException(String reason) {
        super(reason);
    }

    UnusableGpuException(String reason, Throwable cause) {
        super(reason + " (" + cause + ")", cause);
    }
}
