package io.flinkgpu.formats.scan;

import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Thrown if the GPU cannot decode or encode some rows exactly as Flink would. The caller then gives
 * them to Flink's own reader or writer.
 */
@Internal
public final class DeclinedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /**
     * @param reason completes a sentence that ends with "because"
     */
    public DeclinedException(String reason, @Nullable Throwable cause) {
        super(reason, cause);
    }
}
