package io.flinkgpu.adapter;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * The first step of a stage that reads Flink's rows. It writes them into pieces in host memory,
 * uploads each piece while it writes the next, and joins the pieces, in order, into batches of the
 * target size.
 *
 * <p>At most two pieces are outside spillable handles: the one being written and the one being
 * uploaded. Without host memory for the second, it uploads before it goes on.
 */
@Internal
public final class RowsToBatches implements Step<RowData> {
    /** Takes the first fields of each row, which have these types. */
    public record Factory(List<LogicalType> types) implements StepFactory<RowData> {
        public Factory {
            types = List.copyOf(types);
        }

        @Override
        public Step<RowData> create(StepContext context) {
            return new RowsToBatches(
                    types, context.memory(), AsyncTransfer.isWorthwhileOn(context.engine()));
        }
    }

    private final TaskMemory memory;
    private final boolean overlap;
    private final long pieceBytes;
    private final BatchWriter writer;
    private final BatchQueue uploaded = new BatchQueue();
    private @Nullable AsyncTransfer upload;

    /** False while only the writer has changed since {@link #next} last gave nothing. */
    private boolean changed;

    private boolean finished;

    public RowsToBatches(List<LogicalType> types, TaskMemory memory, boolean overlap) {
        this.memory = memory;
        this.overlap = overlap;
        this.pieceBytes = AsyncTransfer.pieceBytes(memory);
        this.writer = new BatchWriter(types, memory.engine().hostAllocator());
    }

    @Override
    public void add(RowData row) {
        try {
            writer.write(row);
        } catch (OutOfMemoryException e) {
            makeRoomAndWrite(row);
        }
        if (weight(writer.byteSize(), writer.rowCount()) >= pieceBytes) {
            endPiece(overlap);
        }
    }

    @Override
    public void finish() {
        finished = true;
        endPiece(false);
    }

    @Override
    public @Nullable Batch next() {
        return changed ? takeIfReady() : null;
    }

    @Override
    public void close() {
        try (uploaded;
                writer) {
            if (upload != null) {
                upload.close();
                upload = null;
            }
        }
    }

    private @Nullable Batch takeIfReady() {
        boolean full =
                weight(uploaded.byteSize(), uploaded.rowCount()) >= memory.targetBatchBytes();
        if (!uploaded.isEmpty() && (full || finished)) {
            return uploaded.takeCoalesced(memory);
        }
        changed = false;
        memory.releasePermit();
        return null;
    }

    private void makeRoomAndWrite(RowData row) {
        endPiece(false);
        memory.retry(
                () -> {
                    writer.write(row);
                    return row;
                });
    }

    private void endPiece(boolean inBackground) {
        changed = true;
        awaitUpload();
        if (writer.rowCount() == 0) {
            return;
        }
        Optional<Reservation> room =
                inBackground ? memory.tryReserveHost(writer.byteSize()) : Optional.empty();
        if (room.isPresent()) {
            upload = new AsyncTransfer(memory, writer.take(), Engine::upload, room.get());
        } else {
            try (Batch piece = writer.take()) {
                uploaded.add(memory.hold(memory.retry(() -> memory.engine().upload(piece))));
            }
        }
    }

    private void awaitUpload() {
        try (AsyncTransfer running = upload) {
            upload = null;
            if (running != null) {
                uploaded.add(memory.hold(running.await()));
            }
        }
    }

    /** A row without columns counts as a byte, so that batches of them end too. */
    private static long weight(long bytes, long rows) {
        return Math.max(bytes, rows);
    }
}
