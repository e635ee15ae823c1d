package io.flinkgpu.formats.arrow;

import io.flinkgpu.adapter.arrow.ArrowTypes;
import io.flinkgpu.adapter.arrow.ToArrow;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/**
 * Writes rows to an Arrow IPC file, for Flink's own file sink. It buffers them on the heap, because
 * Flink never closes a writer that has failed, and native memory would leak.
 */
final class ArrowRowWriter implements BulkWriter<RowData> {
    private static final long BATCH_BYTES = 2 << 20;

    private final RowType type;
    private final RowDataSerializer serializer;
    private final BufferAllocator allocator = new RootAllocator();
    private final VectorSchemaRoot root;
    private final ArrowFileWriter output;
    private final List<BinaryRowData> waiting = new ArrayList<>();
    private long waitingBytes;

    ArrowRowWriter(RowType type, OutputStream stream) {
        this.type = type;
        this.serializer = new RowDataSerializer(type);
        this.root = VectorSchemaRoot.create(ArrowTypes.schema(type), allocator);
        this.output = new ArrowFileWriter(root, null, Channels.newChannel(stream));
    }

    @Override
    public void addElement(RowData row) throws IOException {
        BinaryRowData copy = serializer.toBinaryRow(row).copy();
        waiting.add(copy);
        waitingBytes += copy.getSizeInBytes();
        if (waitingBytes >= BATCH_BYTES) {
            flush();
        }
    }

    @Override
    public void flush() throws IOException {
        if (waiting.isEmpty()) {
            return;
        }
        try (BatchWriter columns = new BatchWriter(type.getChildren(), allocator, waiting.size())) {
            waiting.forEach(columns::write);
            try (Batch batch = columns.take()) {
                ToArrow.load(batch, root);
                output.writeBatch();
            } finally {
                root.clear();
            }
        }
        waiting.clear();
        waitingBytes = 0;
    }

    @Override
    public void finish() throws IOException {
        flush();
        // Closing it would close the stream, which is Flink's.
        output.end();
    }
}
