package io.flinkgpu.adapter;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.row.NestedValueReader;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.Terminal;
import io.flinkgpu.runtime.step.TerminalFactory;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * The terminal of a stage that emits Flink's rows. It cuts each batch into pieces that suit host
 * memory, and downloads the next piece while it emits the current one, without the permit. The rest
 * of the batch can be spilled meanwhile.
 *
 * <p>It emits one reused {@link HeapRow}, as Flink's columnar readers do.
 */
@Internal
public final class BatchesToRows implements Terminal {
    /** Emits rows of these types. */
    public record Factory(List<LogicalType> types) implements TerminalFactory<RowData> {
        public Factory {
            types = List.copyOf(types);
        }

        @Override
        public Terminal create(StepContext context, Consumer<RowData> output) {
            boolean overlap = AsyncTransfer.isWorthwhileOn(context.engine());
            return new BatchesToRows(types, context.memory(), overlap, output);
        }
    }

    private final List<PhysicalType> physicalTypes;
    private final TaskMemory memory;
    private final boolean overlap;
    private final Consumer<RowData> output;
    private final long pieceBytes;
    private final HeapRow row;

    BatchesToRows(
            List<LogicalType> types, TaskMemory memory, boolean overlap, Consumer<RowData> output) {
        this.physicalTypes = physical(types);
        this.memory = memory;
        this.overlap = overlap;
        this.output = output;
        this.pieceBytes = AsyncTransfer.pieceBytes(memory);
        this.row = new HeapRow(physicalTypes);
    }

    @Override
    public void write(Batch batch) {
        List<LogicalType> types = batch.types();
        try (BatchSlicer pieces = new BatchSlicer(memory, batch, pieceBytes)) {
            checkArgument(
                    physical(types).equals(physicalTypes),
                    "A batch of %s cannot give rows of %s",
                    types,
                    physicalTypes);
            emitAll(pieces);
        } finally {
            memory.releasePermit();
        }
    }

    @Override
    public void finish() {
        // Each batch is emitted in full by the call that writes it.
    }

    @Override
    public void close() {
        // Nothing is held between calls.
    }

    private void emitAll(BatchSlicer pieces) {
        AsyncTransfer ahead = null;
        try {
            while (ahead != null || pieces.hasNext()) {
                try (Batch piece = ahead == null ? download(pieces) : await(ahead)) {
                    ahead = startDownload(pieces);
                    memory.releasePermit();
                    emit(piece);
                }
            }
        } finally {
            if (ahead != null) {
                ahead.close();
            }
        }
    }

    private Batch download(BatchSlicer pieces) {
        try (Batch piece = pieces.next()) {
            return memory.retry(() -> memory.engine().download(piece));
        }
    }

    private static Batch await(AsyncTransfer transfer) {
        try (transfer) {
            return transfer.await();
        }
    }

    /** Null if no piece is left, or if there is no host memory for a second one. */
    private @Nullable AsyncTransfer startDownload(BatchSlicer pieces) {
        if (!overlap || !pieces.hasNext()) {
            return null;
        }
        try (Scope scope = new Scope()) {
            // Rows differ in size, so only the piece itself tells how much to reserve.
            Batch piece = scope.own(pieces.peek());
            Optional<Reservation> room =
                    memory.tryReserveHost(piece.hostByteSize()).map(scope::own);
            if (room.isEmpty()) {
                return null;
            }
            pieces.skip(piece.rowCount());
            scope.transfer();
            return new AsyncTransfer(memory, piece, Engine::download, room.get());
        }
    }

    private void emit(Batch piece) {
        ColumnReader[] columns = ColumnReader.of(piece);
        @Nullable NestedValueReader[] nested = NestedValueReader.of(columns);
        for (int first = 0, count; first < piece.rowCount(); first += count) {
            count = Math.min(HeapRow.WINDOW_ROWS, piece.rowCount() - first);
            row.load(columns, nested, first, count);
            for (int i = 0; i < count; i++) {
                row.moveTo(i);
                output.accept(row);
            }
        }
    }

    private static List<PhysicalType> physical(List<LogicalType> types) {
        return types.stream().map(PhysicalType::of).toList();
    }
}
