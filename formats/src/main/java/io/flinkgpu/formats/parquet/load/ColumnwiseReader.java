package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a row group that is too large for the GPU to decode at once. It decodes each column by
 * itself and cuts it into pieces that can be spilled. A batch is then one piece of every column.
 */
final class ColumnwiseReader implements BatchReader {
    private final TaskMemory memory;
    private final Map<Integer, Literal> constants;
    private final List<BatchQueue> pieces = new ArrayList<>();

    private ColumnwiseReader(TaskMemory memory, Map<Integer, Literal> constants) {
        this.memory = memory;
        this.constants = constants;
    }

    /**
     * Decodes every column before it returns, so a failure leaves all rows to another reader.
     *
     * @param decoder retryable work that gives all rows of the column at a position
     */
    static BatchReader decode(
            StepContext context, RowGroupPiece group, IntFunction<Batch> decoder) {
        TaskMemory memory = context.memory();
        long rows = group.rows();
        long count =
                Math.min(rows, Math.max(2, (long) group.batchShare(memory.targetBatchBytes()) + 1));
        try (Scope scope = new Scope()) {
            ColumnwiseReader batches = scope.own(new ColumnwiseReader(memory, group.constants()));
            for (int column : IntStream.range(0, group.shape().columns().size()).toArray()) {
                BatchQueue cut = new BatchQueue();
                batches.pieces.add(cut);
                try (BatchQueue whole = new BatchQueue()) {
                    whole.add(memory.hold(memory.retry(() -> decoder.apply(column))));
                    for (long i = 0; i < count; i++) {
                        cut.add(
                                whole.sliceFirst(
                                        memory,
                                        (int) (rows * i / count),
                                        (int) (rows * (i + 1) / count)));
                    }
                }
            }
            context.count(MemoryMetric.CHUNKED_ROW_GROUPS);
            scope.transfer();
            return batches;
        }
    }

    @Override
    public @Nullable Batch next() {
        if (pieces.get(0).isEmpty()) {
            return null;
        }
        Batch batch = memory.retry(this::assembleFirst);
        pieces.forEach(column -> column.removeFirst().close());
        return batch;
    }

    private Batch assembleFirst() {
        int rows = pieces.get(0).first().rowCount();
        try (Scope leases = new Scope();
                Batch stored =
                        Batch.build(
                                pieces.size(),
                                rows,
                                i ->
                                        leases.own(pieces.get(i).first().lease(memory))
                                                .batch()
                                                .column(0)
                                                .retain())) {
            return new ConstantColumns().add(constants, rows).addTo(stored, memory.engine());
        }
    }

    @Override
    public void close() {
        pieces.forEach(BatchQueue::close);
    }
}
