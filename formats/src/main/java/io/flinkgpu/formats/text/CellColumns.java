package io.flinkgpu.formats.text;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.ColumnWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.types.logical.VarCharType;

/** Sorts {@link PackedCells} into columns of strings in host memory. */
final class CellColumns implements AutoCloseable {
    private final ByteBuffer text;
    private final MemorySegment segment;
    private final ColumnWriter[] writers;
    private int rows;

    /**
     * @param text a direct buffer
     */
    CellColumns(ByteBuffer text, int columns, int expectedRows, BufferAllocator allocator) {
        this.text = text;
        this.segment = MemorySegmentFactory.wrapOffHeapMemory(text);
        this.writers = new ColumnWriter[columns];
        Arrays.setAll(
                writers,
                column -> new ColumnWriter(VarCharType.STRING_TYPE, allocator, expectedRows));
    }

    /** Takes whole rows. */
    void add(int from, int to) {
        for (int at = from; at < to; ) {
            at = addRow(at);
        }
    }

    private int addRow(int from) {
        int at = from;
        int cells = 0;
        for (long header = text.getLong(at);
                PackedCells.column(header) >= 0;
                header = text.getLong(at)) {
            ColumnWriter writer = writers[PackedCells.column(header)];
            int length = PackedCells.length(header);
            at += PackedCells.HEADER_BYTES;
            if (length <= Long.BYTES) {
                writer.writeWord(text.getLong(at), length);
            } else {
                writer.writeBytes(segment, at, length);
            }
            at += length;
            cells++;
        }
        rows++;
        if (cells < writers.length) {
            for (ColumnWriter writer : writers) {
                if (writer.rowCount() < rows) {
                    writer.writeNull();
                }
            }
        }
        return at + PackedCells.ROW_END_BYTES;
    }

    /** The caller closes the result. */
    Batch take() {
        return Batch.build(writers.length, rows, column -> writers[column].take());
    }

    @Override
    public void close() {
        Arrays.stream(writers).forEach(ColumnWriter::close);
    }
}
