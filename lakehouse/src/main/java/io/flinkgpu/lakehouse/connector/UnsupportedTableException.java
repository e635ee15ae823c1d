package io.flinkgpu.lakehouse.connector;

import org.apache.flink.annotation.Internal;

/**
 * Thrown if the plugin cannot read or write a lakehouse table, which then stays on Flink. The
 * message is the reason that EXPLAIN gives.
 */
@Internal
public final class UnsupportedTableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnsupportedTableException(String reason) {
        super(reason, null, false, false);
    }
}
