package io.flinkgpu.handoff.cudf;

import static org.apache.flink.util.Preconditions.checkState;

import ai.rapids.cudf.ColumnVector;
import io.flinkgpu.handoff.BatchConsumer;
import io.flinkgpu.handoff.BatchLender;
import io.flinkgpu.handoff.HandOffFactory;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.memory.TaskMemory;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableResult;

/**
 * Gives a table to the user's code in device memory. Only timestamps may be copied there.
 *
 * <p>Columns come as the engine holds them: DATE is an INT32 of days and TIME one of milliseconds,
 * a timestamp is a DECIMAL128 of nanoseconds since 1970, a binary string is a STRING, and a decimal
 * is a DECIMAL64 up to 18 digits and a DECIMAL128 above. An array is a LIST and a row a STRUCT,
 * with leaves of those types. A map is a LIST of STRUCTs of a key and a value, and a multiset one
 * of an element and its count. A NULL list has no elements, and the fields of a NULL row are NULL.
 */
@PublicEvolving
public final class CudfHandOff {
    private CudfHandOff() {}

    /**
     * Like {@link io.flinkgpu.handoff.ArrowHandOff#execute}, but a task on the host engine fails.
     *
     * <p>A batch is complete, so any CUDA stream may read it, and such work must have ended when
     * the consumer returns. What the consumer allocates through cuDF comes out of the TaskManager's
     * device budget, and nothing is spilled to make room for it.
     */
    public static TableResult execute(Table table, BatchConsumer<ai.rapids.cudf.Table> consumer) {
        return HandOffFactory.execute(table, consumer, type -> context -> lender(context.memory()));
    }

    private static BatchLender<ai.rapids.cudf.Table> lender(TaskMemory memory) {
        Engine engine = memory.engine();
        checkState(
                engine.kind() == EngineKind.CUDF,
                "CudfHandOff needs a GPU, but this task runs on the host engine. Check the TaskManager with 'flink-gpu doctor', keep table.gpu.placement off 'joins-only', or use ArrowHandOff.");
        return (batch, consumer) -> {
            try (batch;
                    ai.rapids.cudf.Table table = memory.retry(() -> widened(batch))) {
                engine.synchronize();
                consumer.accept(table);
            }
        };
    }

    /** Allocates for timestamps that the engine holds in 64 bits. The caller closes the table. */
    private static ai.rapids.cudf.Table widened(Batch batch) {
        try (Workspace work = new Workspace()) {
            return new ai.rapids.cudf.Table(
                    batch.columns().stream()
                            .map(column -> work.own(work.wide(column).copyToColumnVector()))
                            .toArray(ColumnVector[]::new));
        }
    }
}
