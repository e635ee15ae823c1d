package io.flinkgpu.runtime.calc;

import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FlinkRuntimeException;

/**
 * Thrown when Flink's generated code, or a user's function, fails on a row. The cause is what stock
 * Flink would throw.
 */
@Internal
public final class FlinkCodeException extends FlinkRuntimeException {
    private static final long serialVersionUID = 1L;

    FlinkCodeException(Exception cause) {
        super(cause.getMessage(), cause);
    }
}
