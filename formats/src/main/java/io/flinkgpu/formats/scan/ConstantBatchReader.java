package io.flinkgpu.formats.scan;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.memory.TaskMemory;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Makes the batches of a scan that reads no column from a file, as for {@code COUNT(*)}. It needs
 * only the number of rows, and the values of constant columns.
 */
@Internal
public final class ConstantBatchReader implements BatchReader {
    private final TaskMemory memory;
    private final Map<Integer, Literal> constants;
    private long remaining;
    private int batchRows;

    public ConstantBatchReader(TaskMemory memory, Map<Integer, Literal> constants, long rows) {
        this.memory = memory;
        this.constants = constants;
        this.remaining = rows;
        // Even with no columns, later steps make some.
        long rowBytes = Math.max(Long.BYTES, ConstantColumns.rowBytes(constants));
        this.batchRows =
                (int) Math.max(1, Math.min(memory.targetBatchBytes() / rowBytes, MAX_BATCH_ROWS));
    }

    @Override
    public @Nullable Batch next() {
        if (remaining <= 0) {
            return null;
        }
        Batch batch =
                BatchReader.largestThatFits(
                        memory, (int) Math.min(remaining, batchRows), this::toBatch);
        batchRows = batch.rowCount();
        remaining -= batchRows;
        return batch;
    }

    private Batch toBatch(int rows) {
        try (Batch none = new Batch(List.of(), rows)) {
            return new ConstantColumns().add(constants, rows).addTo(none, memory.engine());
        }
    }

    @Override
    public void close() {}
}
