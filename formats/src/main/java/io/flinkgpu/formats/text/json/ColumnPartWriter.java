package io.flinkgpu.formats.text.json;

import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import org.apache.flink.core.memory.MemorySegment;

/**
 * Writes the rows of one block into one column of a {@link StringColumnBuilder}. It takes rows in
 * their order, and those that are left out are NULL. Its offsets count the bytes of a string or the
 * elements of a list; a column of rows has none.
 */
final class ColumnPartWriter {
    private final RawBuffer validity;
    private final RawBuffer offsets;
    private final RawBuffer data;
    private final int firstRow;
    private final int endRow;
    private final int endOffset;
    private int nextRow;
    private int nextOffset;

    /** The rows from here to the next have values, and no validity bits yet. */
    private int unmarkedRow;

    /** Those of a whole column. What it does not need is empty. */
    record Buffers(RawBuffer validity, RawBuffer offsets, RawBuffer data) {}

    ColumnPartWriter(Buffers buffers, int firstRow, int endRow, int firstOffset, int endOffset) {
        this.validity = buffers.validity();
        this.offsets = buffers.offsets();
        this.data = buffers.data();
        this.firstRow = firstRow;
        this.endRow = endRow;
        this.endOffset = endOffset;
        this.nextRow = firstRow;
        this.unmarkedRow = firstRow;
        this.nextOffset = firstOffset;
    }

    int nextOffset() {
        return nextOffset;
    }

    /** Takes a value of so many bytes or elements, and gives the place of the first. */
    int add(int row, int length) {
        if (nextRow < row) {
            skipTo(row);
        }
        int offset = nextOffset;
        nextRow = row + 1;
        nextOffset = offset + length;
        if (offsets.size() > 0) {
            offsets.putInt(row, offset);
        }
        return offset;
    }

    /**
     * @param segment the same bytes as the text
     */
    void put(int row, TextBytes text, MemorySegment segment, int from, int length) {
        int to = add(row, length);
        if (length <= Long.BYTES && to + Long.BYTES <= endOffset) {
            data.putWord(to, Long.BYTES, text.getLong(from));
        } else {
            data.copyFrom(segment, from, to, length);
        }
    }

    void put(int row, byte[] value) {
        data.copyFrom(value, 0, add(row, value.length), value.length);
    }

    void finish() {
        skipTo(endRow);
    }

    /** Ends a run of values, and makes the rows up to this one NULL. */
    private void skipTo(int row) {
        while (unmarkedRow < nextRow) {
            int bit = unmarkedRow % Byte.SIZE;
            int count = Math.min(Byte.SIZE - bit, nextRow - unmarkedRow);
            markValid(unmarkedRow / Byte.SIZE, ((1 << count) - 1) << bit);
            unmarkedRow += count;
        }
        for (int skipped = nextRow; skipped < row && offsets.size() > 0; skipped++) {
            offsets.putInt(skipped, nextOffset);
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
