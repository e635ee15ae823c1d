package io.flinkgpu.formats.arrow;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.scan.ScanTable;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.StepContext;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Scans Arrow IPC files. The CPU reads each record batch, and uploads it to the task's engine. */
@Internal
public record ArrowScan(ScanTable table, List<ScanColumn> columns) implements FileScan {
    @Override
    public List<FilePart> listParts() {
        List<FilePart> parts = new ArrayList<>();
        for (DataFile file : table.list()) {
            try (ArrowFile open = open(file)) {
                List<ArrowBlock> blocks = open.blocks();
                for (int i = 0; i < blocks.size(); i++) {
                    // A footer does not count rows.
                    parts.add(new FilePart(file, i, i + 1, 0, blocks.get(i).getBodyLength()));
                }
            }
        }
        return parts;
    }

    @Override
    public Reader open(StepContext context) {
        return new Reader() {
            @Override
            public List<BatchReader> plan(ScanSplit split) {
                return split.parts().stream()
                        .<BatchReader>map(
                                part -> new PartRows(ArrowScan.this, part, context.memory()))
                        .toList();
            }

            @Override
            public void close() {}
        };
    }

    private ArrowFile open(DataFile file) {
        return new ArrowFile(
                file,
                columns.stream()
                        .filter(column -> column.origin() == ScanColumn.Origin.FILE)
                        .toList());
    }

    /** Record batches are often small, so their pieces are joined on the engine. */
    private static final class PartRows implements BatchReader {
        private static final long MAX_PIECE_BYTES = 16 << 20;

        private final ArrowScan scan;
        private final FilePart part;
        private final TaskMemory memory;
        private final Map<Integer, Literal> constants;
        private final BatchQueue uploaded = new BatchQueue();
        private @Nullable ArrowFile file;
        private int nextBlock;

        PartRows(ArrowScan scan, FilePart part, TaskMemory memory) {
            this.scan = scan;
            this.part = part;
            this.memory = memory;
            this.nextBlock = part.firstBlock();
            this.constants = ConstantColumns.valuesOf(scan.table, part.file(), scan.columns);
        }

        @Override
        public @Nullable Batch next() {
            if (file == null) {
                memory.releasePermit();
                file = scan.open(part.file());
            }
            while (Math.max(uploaded.byteSize(), uploaded.rowCount()) < memory.targetBatchBytes()
                    && (file.remaining() > 0 || nextBlock < part.endBlock())) {
                if (file.remaining() == 0) {
                    memory.releasePermit();
                    file.load(nextBlock++);
                } else {
                    uploaded.add(memory.hold(uploadPiece(file)));
                }
            }
            return uploaded.isEmpty() ? null : uploaded.takeCoalesced(memory);
        }

        private Batch uploadPiece(ArrowFile source) {
            long rowBytes =
                    Math.max(Long.BYTES, source.rowBytes() + ConstantColumns.rowBytes(constants));
            long fitting =
                    Math.max(1, Math.min(memory.targetBatchBytes(), MAX_PIECE_BYTES) / rowBytes);
            Batch piece =
                    BatchReader.largestThatFits(
                            memory,
                            (int) Math.min(source.remaining(), fitting),
                            rows -> upload(source, rows));
            source.skip(piece.rowCount());
            return piece;
        }

        private Batch upload(ArrowFile source, int rows) {
            Engine engine = memory.engine();
            try (Batch host = source.peek(rows, engine.hostAllocator());
                    Batch stored = engine.upload(host)) {
                return new ConstantColumns().add(constants, rows).addTo(stored, engine);
            }
        }

        @Override
        public void close() {
            try (uploaded;
                    ArrowFile open = file) {
                file = null;
            }
        }
    }
}
