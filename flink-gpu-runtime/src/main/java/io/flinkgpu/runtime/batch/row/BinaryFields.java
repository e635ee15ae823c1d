package io.flinkgpu.runtime.batch.row;

import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.binary.BinaryFormat;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Reads eight neighbouring fields of one of Flink's binary rows, for the generated code of {@link
 * FieldCopier}. It is quicker than the row's own getters, which create objects and look up the
 * row's memory and null bits anew after each write to a column. The JIT compiler keeps this view in
 * registers.
 */
@Internal
public final class BinaryFields {
    /** The fields whose null bits share a byte. */
    static final int COUNT = Byte.SIZE;

    private static final int LENGTH_SHIFT = Long.SIZE - Byte.SIZE;

    private final BinaryRowData row;

    /** Flink keeps the null bits and the fields' eight bytes each within a row's first segment. */
    private final MemorySegment segment;

    private final int firstField;
    private final int nullBits;

    /**
     * @param from a multiple of eight. The other methods take this field or one of the next seven.
     */
    public BinaryFields(BinaryRowData row, int from) {
        this.row = row;
        this.segment = row.getSegments()[0];
        this.firstField =
                row.getOffset() + BinaryRowData.calculateBitSetWidthInBytes(row.getArity());
        this.nullBits =
                segment.get(
                        row.getOffset() + (BinaryRowData.HEADER_SIZE_IN_BITS + from) / Byte.SIZE);
    }

    public boolean isNullAt(int field) {
        return (nullBits & (1 << (field % COUNT))) != 0;
    }

    /** The bits of a value of 32 bits. */
    public int getInt(int field) {
        return segment.getInt(firstField + field * Long.BYTES);
    }

    /** The bits of a value of 64 bits, which may be a compact decimal or timestamp. */
    public long getLong(int field) {
        return segment.getLong(firstField + field * Long.BYTES);
    }

    /**
     * A field holds up to seven bytes itself, with a mark and their count in its highest byte, or
     * else their offset in the row and their count.
     */
    public void writeString(int field, ColumnWriter column, int at) {
        long word = getLong(field);
        if ((word & BinaryFormat.HIGHEST_FIRST_BIT) != 0) {
            column.writeWord(
                    at,
                    word,
                    (int) ((word & BinaryFormat.HIGHEST_SECOND_TO_EIGHTH_BIT) >>> LENGTH_SHIFT));
        } else if (row.getSegments().length == 1) {
            column.writeBytes(
                    at, segment, row.getOffset() + (int) (word >> Integer.SIZE), (int) word);
        } else {
            column.writeString(at, row.getString(field));
        }
    }
}
