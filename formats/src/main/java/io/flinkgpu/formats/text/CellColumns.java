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
    private final List<TextBlock> blocks;
    private final int columns;
    private final int rows;

    /**
     * @param blocks at least one
     */
    CellColumns(Text text, List<TextBlock> blocks) {
        this.text = text;
        this.segment = text.asSegment();
        this.blocks = blocks;
        this.columns = blocks.get(0).columnBytes().size();
        this.rows = TextBlock.rows(blocks);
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
            for (TextBlock block : blocks) {
                int firstRow = rowsBefore;
                int[] firstBytes = bytesBefore.clone();
                threads.submit(() -> fill(buffers, block, firstRow, firstBytes));
                rowsBefore += (int) block.rows();
                for (int column = 0; column < columns; column++) {
                    bytesBefore[column] += block.columnBytes().get(column);
                }
            }
            threads.await();
        }
    }

    private void fill(Buffers[] buffers, TextBlock block, int firstRow, int[] firstBytes) {
        int endRow = firstRow + (int) block.rows();
        Part[] parts = new Part[columns];
        for (int column = 0; column < columns; column++) {
            int firstByte = firstBytes[column];
            int endByte = firstByte + block.columnBytes().get(column);
            parts[column] = new Part(buffers[column], firstRow, endRow, firstByte, endByte);
        }
        int at = block.from();
        for (int row = firstRow; row < endRow; ) {
            long header = text.getLong(at);
            int column = PackedCells.column(header);
            if (column < 0) {
                at += PackedCells.ROW_END_BYTES;
                row++;
            } else {
                int length = PackedCells.length(header);
                parts[column].put(row, at + PackedCells.HEADER_BYTES, length);
                at += PackedCells.HEADER_BYTES + length;
            }
        }
        for (Part part : parts) {
            part.skipTo(endRow);
        }
    }

    private long validityBytes() {
        return (rows + 7L) / Byte.SIZE;
    }

    private long offsetBytes() {
        return (rows + 1L) * Integer.BYTES;
    }

    private int dataBytes(int column) {
        return blocks.stream().mapToInt(block -> block.columnBytes().get(column)).sum();
    }

    private record Buffers(RawBuffer validity, RawBuffer offsets, RawBuffer data) {
        HostColumn take(int rows) {
            return new HostColumn(
                    VarCharType.STRING_TYPE, rows, validity.take(), offsets.take(), data.take());
        }
    }

    /** One block's part of a column. */
    private final class Part {
        private final RawBuffer validity;
        private final RawBuffer offsets;
        private final RawBuffer data;
        private final int firstRow;
        private final int endRow;
        private final int endByte;
        private int nextRow;
        private int nextByte;

        /** The rows from here to the next have values, and no validity bits yet. */
        private int unmarkedRow;

        Part(Buffers buffers, int firstRow, int endRow, int firstByte, int endByte) {
            this.validity = buffers.validity();
            this.offsets = buffers.offsets();
            this.data = buffers.data();
            this.firstRow = firstRow;
            this.endRow = endRow;
            this.endByte = endByte;
            this.nextRow = firstRow;
            this.unmarkedRow = firstRow;
            this.nextByte = firstByte;
        }

        /** The rows that were left out are NULL. */
        void put(int row, int from, int length) {
            if (nextRow < row) {
                skipTo(row);
            }
            int to = nextByte;
            nextRow = row + 1;
            nextByte = to + length;
            offsets.putInt(row, to);
            if (length <= Long.BYTES && to + Long.BYTES <= endByte) {
                data.putWord(to, Long.BYTES, text.getLong(from));
            } else {
                data.copyFrom(segment, from, to, length);
            }
        }

        /** Ends a run of values, and makes the rows up to this one NULL. */
        void skipTo(int row) {
            while (unmarkedRow < nextRow) {
                int bit = unmarkedRow % Byte.SIZE;
                int count = Math.min(Byte.SIZE - bit, nextRow - unmarkedRow);
                markValid(unmarkedRow / Byte.SIZE, ((1 << count) - 1) << bit);
                unmarkedRow += count;
            }
            for (int skipped = nextRow; skipped < row; skipped++) {
                offsets.putInt(skipped, nextByte);
            }
            nextRow = row;
            unmarkedRow = row;
        }

        private void markValid(int index, int bits) {
            if (index > firstRow / Byte.SIZE && index < endRow / Byte.SIZE) {
                setBits(index, bits);
                return;
            }
            // Neighbouring blocks share this byte.
            synchronized (validity) {
                setBits(index, bits);
            }
        }

        private void setBits(int index, int bits) {
            validity.putByte(index, (byte) (validity.getByte(index) | bits));
        }
    }
}
