package io.flinkgpu.formats.text;

import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.RawBuffer;
import io.flinkgpu.runtime.batch.Scope;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * Sorts the {@link PackedCells} of some blocks into columns of strings in host memory. The checks
 * have counted each block's rows and bytes, so the blocks fill their parts of a column in parallel.
 */
final class CellColumns {
    private final Text text;
    private final MemorySegment segment;
    private final List<TextLoad.Block> blocks;
    private final int columns;
    private final int rows;

    /**
     * @param blocks at least one
     */
    CellColumns(Text text, List<TextLoad.Block> blocks) {
        this.text = text;
        this.segment = text.asSegment();
        this.blocks = blocks;
        this.columns = blocks.get(0).verdict().columnBytes().size();
        this.rows = TextLoad.Block.rows(blocks);
    }

    /** What the columns will take. Even a field that the lines lack has an offset in every row. */
    long byteSize() {
        long bytes = columns * (validityBytes() + offsetBytes());
        for (int column = 0; column < columns; column++) {
            bytes += dataBytes(column);
        }
        return bytes;
    }

    /** The caller closes the result. */
    Batch build(BufferAllocator allocator) {
        try (Scope scope = new Scope()) {
            Buffers[] buffers = new Buffers[columns];
            for (int column = 0; column < columns; column++) {
                int dataBytes = dataBytes(column);
                buffers[column] =
                        new Buffers(
                                scope.own(RawBuffer.filled(allocator, validityBytes(), 0)),
                                scope.own(RawBuffer.allocate(allocator, offsetBytes())),
                                scope.own(RawBuffer.allocate(allocator, dataBytes)));
                buffers[column].offsets().putInt(rows, dataBytes);
            }
            fill(buffers);
            return Batch.build(columns, rows, column -> buffers[column].take(rows));
        }
    }

    private void fill(Buffers[] buffers) {
        try (ParallelReads threads = new ParallelReads()) {
            int[] bytesBefore = new int[columns];
            int rowsBefore = 0;
            for (TextLoad.Block block : blocks) {
                int firstRow = rowsBefore;
                int[] firstBytes = bytesBefore.clone();
                threads.submit(() -> fill(buffers, block, firstRow, firstBytes));
                rowsBefore += block.verdict().rows();
                for (int column = 0; column < columns; column++) {
                    bytesBefore[column] += block.verdict().columnBytes().get(column);
                }
            }
            threads.await();
        }
    }

    private void fill(Buffers[] buffers, TextLoad.Block block, int firstRow, int[] firstBytes) {
        Part[] parts = new Part[columns];
        for (int column = 0; column < columns; column++) {
            int bytes = block.verdict().columnBytes().get(column);
            parts[column] = new Part(buffers[column], firstRow, firstBytes[column], bytes);
        }
        int endRow = firstRow + block.verdict().rows();
        int at = block.from();
        for (int row = firstRow; row < endRow; row++) {
            if (row >= firstRow + Byte.SIZE && row < endRow - Byte.SIZE) {
                at = fillRow(parts, row, at);
                continue;
            }
            // Neighbouring blocks share a byte of validity bits.
            synchronized (this) {
                at = fillRow(parts, row, at);
            }
        }
        for (Part part : parts) {
            part.startRowsBefore(endRow);
        }
    }

    private int fillRow(Part[] parts, int row, int from) {
        int at = from;
        for (long header = text.getLong(at);
                PackedCells.column(header) >= 0;
                header = text.getLong(at)) {
            int length = PackedCells.length(header);
            parts[PackedCells.column(header)].put(row, at + PackedCells.HEADER_BYTES, length);
            at += PackedCells.HEADER_BYTES + length;
        }
        return at + PackedCells.ROW_END_BYTES;
    }

    private long validityBytes() {
        return (rows + 7L) / Byte.SIZE;
    }

    private long offsetBytes() {
        return (rows + 1L) * Integer.BYTES;
    }

    private int dataBytes(int column) {
        return blocks.stream().mapToInt(block -> block.verdict().columnBytes().get(column)).sum();
    }

    private record Buffers(RawBuffer validity, RawBuffer offsets, RawBuffer data) {
        HostColumn take(int rows) {
            return new HostColumn(
                    VarCharType.STRING_TYPE, rows, validity.take(), offsets.take(), data.take());
        }
    }

    /** One block's part of a column. */
    private final class Part {
        private final Buffers buffers;
        private final int endByte;
        private int nextRow;
        private int nextByte;

        Part(Buffers buffers, int firstRow, int firstByte, int bytes) {
            this.buffers = buffers;
            this.endByte = firstByte + bytes;
            this.nextRow = firstRow;
            this.nextByte = firstByte;
        }

        /** The rows that were left out are NULL. */
        void put(int row, int from, int length) {
            if (nextRow < row) {
                startRowsBefore(row);
            }
            buffers.offsets().putInt(nextRow++, nextByte);
            buffers.validity().setBit(row);
            if (length <= Long.BYTES && nextByte + Long.BYTES <= endByte) {
                buffers.data().putWord(nextByte, length, text.getLong(from));
            } else {
                buffers.data().copyFrom(segment, from, nextByte, length);
            }
            nextByte += length;
        }

        void startRowsBefore(int endRow) {
            for (int row = nextRow; row < endRow; row++) {
                buffers.offsets().putInt(row, nextByte);
            }
            nextRow = endRow;
        }
    }
}
