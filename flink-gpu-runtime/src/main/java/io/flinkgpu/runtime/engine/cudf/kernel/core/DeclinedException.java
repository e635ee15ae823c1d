package io.flinkgpu.runtime.engine.cudf.kernel.core;

import ai.rapids.cudf.ColumnView;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by a kernel that cannot give Flink's answer for some or all rows. The {@link Interpreter}
 * catches it, and those rows go to Flink's own code.
 */
@Internal
public final class DeclinedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient @Nullable ColumnView rows;

    /** Declines the whole batch. {@link CallFrame#declineIf} declines single rows. */
    public DeclinedException(String reason) {
        this(reason, null);
    }

    DeclinedException(String reason, @Nullable ColumnView rows) {
        super(reason, null, false, false);
        this.rows = rows;
    }

    /** A mask that the {@link CommonSubexpressions} owns, or null for all rows. */
    @Nullable ColumnView rows() {
        return rows;
    }
}
