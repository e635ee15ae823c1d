package io.flinkgpu.handoff;

import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableResult;

/**
 * Gives a table to the user's code as Arrow batches in host memory, on either engine. The job
 * brings Arrow itself: arrow-vector and one of its allocators.
 */
@PublicEvolving
public final class ArrowHandOff {
    private ArrowHandOff() {}

    /**
     * Submits a job that computes the table and gives it to the consumer, as {@link
     * Table#executeInsert} would to a sink. The session must be in batch mode, with the plugin on.
     */
    public static TableResult execute(Table table, BatchConsumer<VectorSchemaRoot> consumer) {
        return HandOffFactory.execute(
                table, consumer, type -> context -> new ArrowLender<>(type, context));
    }
}
