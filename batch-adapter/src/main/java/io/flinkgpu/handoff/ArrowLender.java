package io.flinkgpu.handoff;

import io.flinkgpu.adapter.AsyncTransfer;
import io.flinkgpu.adapter.BatchSlicer;
import io.flinkgpu.adapter.arrow.ArrowTypes;
import io.flinkgpu.adapter.arrow.ToArrow;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.StepContext;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.flink.table.types.logical.RowType;

/**
 * Hands each batch to the user's consumer as Arrow vectors, in pieces that suit host memory. The
 * rest of the batch can be spilled meanwhile.
 *
 * @param <T> the VectorSchemaRoot of the job's own Arrow
 */
final class ArrowLender<T> implements BatchLender<T> {
    private final Schema schema;
    private final TaskMemory memory;
    private final UserArrowLibrary<T> jobsArrow;

    public ArrowLender(RowType type, StepContext context) {
        this.schema = ArrowTypes.schema(type);
        this.memory = context.memory();
        this.jobsArrow = new UserArrowLibrary<>(context.runtimeContext().getUserCodeClassLoader());
    }

    @Override
    public void lend(Batch batch, BatchConsumer<T> consumer) throws Exception {
        try (BatchSlicer pieces =
                new BatchSlicer(memory, batch, AsyncTransfer.pieceBytes(memory))) {
            while (pieces.hasNext()) {
                try (VectorSchemaRoot root = next(pieces)) {
                    memory.releasePermit();
                    jobsArrow.lend(root, consumer);
                }
            }
        }
    }

    private VectorSchemaRoot next(BatchSlicer pieces) {
        try (Batch piece = pieces.next()) {
            return memory.retry(() -> download(piece));
        }
    }

    private VectorSchemaRoot download(Batch piece) {
        try (Batch host = memory.engine().download(piece);
                Scope scope = new Scope()) {
            VectorSchemaRoot root =
                    scope.own(VectorSchemaRoot.create(schema, memory.engine().hostAllocator()));
            ToArrow.load(host, root);
            scope.transfer();
            return root;
        }
    }
}
