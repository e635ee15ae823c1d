package io.flinkgpu.runtime.engine;

import io.flinkgpu.runtime.batch.Column;
import org.apache.flink.annotation.Internal;

/**
 * The outcome of evaluating one expression with kernels: a column of values, or the rows that the
 * kernels decline and leave to Flink's code. It owns its column, if it has one.
 */
@Internal
public sealed interface KernelResult extends AutoCloseable {
    @Override
    default void close() {}

    /** Flink's result for every row. */
    record Values(Column column) implements KernelResult {
        @Override
        public void close() {
            column.close();
        }
    }

    /**
     * The rows where the mask is TRUE, at least one, need Flink's code. Without them the kernels
     * may answer, or decline further rows.
     */
    record DeclinedRows(Column mask) implements KernelResult {
        @Override
        public void close() {
            mask.close();
        }
    }

    /** All rows need Flink's code. */
    record DeclinedBatch() implements KernelResult {}
}
