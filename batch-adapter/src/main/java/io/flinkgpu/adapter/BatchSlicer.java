package io.flinkgpu.adapter;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a batch, in order, into pieces that take about the same host memory. The rest of the batch
 * can be spilled.
 */
@Internal
public final class BatchSlicer implements AutoCloseable {
    /** Rows differ in size, so a piece may pass the wanted size by this factor. */
    private static final int TOLERANCE = 2;

    private final TaskMemory memory;
    private final SpillableBatch whole;
    private final long pieceBytes;
    private final int rowCount;
    private final int pieceRows;
    private int position;

    /** Takes over the batch. */
    public BatchSlicer(TaskMemory memory, Batch batch, long pieceBytes) {
        this.memory = memory;
        this.whole = memory.hold(batch);
        this.pieceBytes = pieceBytes;
        this.rowCount = whole.rowCount();
        long count = Math.max(1, Math.round((double) whole.hostByteSize() / pieceBytes));
        this.pieceRows = (int) ((rowCount + count - 1) / count);
    }

    public boolean hasNext() {
        return position < rowCount;
    }

    /** The next piece, in engine memory, which the caller closes. The last one frees the batch. */
    public Batch next() {
        Batch piece = peek();
        skip(piece.rowCount());
        return piece;
    }

    /** Cuts the next piece without moving past it. The caller closes it. */
    Batch peek() {
        Batch piece = null;
        for (int rows = Math.min(pieceRows, rowCount - position); piece == null; rows /= 2) {
            piece = tryCut(rows);
        }
        return piece;
    }

    /** Moves past some rows, and frees the batch after the last. */
    void skip(int rows) {
        position += rows;
        if (!hasNext()) {
            whole.close();
        }
    }

    @Override
    public void close() {
        whole.close();
    }

    /** Null if several rows are too many. */
    private @Nullable Batch tryCut(int rows) {
        try {
            Batch piece = memory.retry(() -> cut(rows));
            if (rows == 1 || piece.hostByteSize() <= TOLERANCE * pieceBytes) {
                return piece;
            }
            piece.close();
        } catch (BatchTooLargeException e) {
            if (rows == 1) {
                throw e;
            }
        }
        return null;
    }

    private Batch cut(int rows) {
        try (SpillableBatch.Lease lease = whole.lease(memory)) {
            return rows == rowCount
                    ? lease.batch().retain()
                    : memory.engine().slice(lease.batch(), position, position + rows);
        }
    }
}
