package io.flinkgpu.lakehouse.connector;

import org.apache.flink.annotation.Internal;

/** A table stays on Flink. The message is the reason that {@code EXPLAIN} gives. */
@Internal
public final class UnsupportedTableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnsupportedTableException(String reason) {
        super(reason, null, false, false);
    }
}
