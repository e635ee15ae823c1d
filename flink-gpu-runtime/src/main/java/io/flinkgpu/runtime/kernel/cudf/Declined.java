package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.ColumnView;
import org.jspecify.annotations.Nullable;

/** Ends an evaluation whose answer only Flink's own code can give. It never leaves this package. */
final class Declined extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient @Nullable ColumnView rows;

    /** Declines the whole batch. {@link Frame#declineIf} declines single rows. */
    Declined(String reason) {
        this(reason, null);
    }

    Declined(String reason, @Nullable ColumnView rows) {
        super(reason, null, false, false);
        this.rows = rows;
    }

    /** A mask that the {@link Evaluation} owns, or null for all rows. */
    @Nullable ColumnView rows() {
        return rows;
    }
}
