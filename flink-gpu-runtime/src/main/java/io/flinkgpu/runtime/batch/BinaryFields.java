package io.flinkgpu.runtime.batch;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.binary.BinaryFormat;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Copies fields of Flink's binary rows without the objects that their getters make. */
@Internal
public final class BinaryFields {
    private static final int LENGTH_SHIFT = Long.SIZE - Byte.SIZE;

    private BinaryFields() {}

    /**
     * A field holds up to seven bytes itself, with a mark and their count in its highest byte, or
     * else their offset in the row and their count.
     */
    public static void writeString(BinaryRowData row, int field, ColumnWriter column) {
        long word = row.getLong(field);
        if ((word & BinaryFormat.HIGHEST_FIRST_BIT) != 0) {
            column.writeWord(
                    word,
                    (int) ((word & BinaryFormat.HIGHEST_SECOND_TO_EIGHTH_BIT) >>> LENGTH_SHIFT));
        } else if (row.getSegments().length == 1) {
            column.writeBytes(
                    row.getSegments()[0],
                    row.getOffset() + (int) (word >> Integer.SIZE),
                    (int) word);
        } else {
            column.writeString(row.getString(field));
        }
    }
}
