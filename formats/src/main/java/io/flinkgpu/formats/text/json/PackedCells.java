package io.flinkgpu.formats.text.json;

import io.flinkgpu.formats.text.syntax.TextBytes;
import java.util.function.IntConsumer;

/**
 * Overwrites checked JSON lines, from their start, with the values that a query reads.
 *
 * <p>A cell is its column in two bytes, its length in three, and its text with no escapes. An array
 * or object stays as it is. A NULL has no cell. Two bytes of -1 end a row. The shortest text before
 * a value ({@code ,"a":}) and after a row's last are just as long, so the cells never overtake the
 * reading, however few of the columns a line has.
 */
final class PackedCells {

    static final int MAX_CELL_BYTES = 0xffffff;
    static final int HEADER_BYTES = 5;
    static final int ROW_END_BYTES = 2;

    private final TextBytes text;
    private final int[] sizes;
    private final IntConsumer append = this::put;
    private int end;

    /**
     * @param sizes for each column, counts the bytes of its values
     */
    PackedCells(TextBytes text, int from, int[] sizes) {
        this.sizes = sizes;
        this.text = text;
        this.end = from;
    }

    /** The column of the cell that starts with this word, or -1 at the end of a row. */
    static int column(long header) {
        return (short) header;
    }

    static int length(long header) {
        return (int) (header >>> Short.SIZE) & MAX_CELL_BYTES;
    }

    /** Takes a checked value without its quotes. Nothing from {@code to} on is changed. */
    void add(int column, int from, int to) {
        int header = end;
        end += HEADER_BYTES;
        int at = copyUnescaped(from, to);
        while (at < to) {
            at = JsonEscapes.resolveOne(text, at, append);
            at = at == to || text.get(at) == '\\' ? at : copyUnescaped(at, to);
        }
        finish(header, column);
    }

    /** As {@link #add}, for a value that is known to have no backslash. */
    void addWithoutEscapes(int column, int from, int to) {
        int header = end;
        end += HEADER_BYTES;
        copy(from, to - from);
        finish(header, column);
    }

    /** Takes a checked array or object, whose bytes are not counted. */
    void addNested(int column, int from, int to) {
        addWithoutEscapes(column, from, to);
        sizes[column] -= to - from;
    }

    /** Call it once the row's line break is read. */
    void endRow() {
        text.putShort(end, (short) -1);
        end += ROW_END_BYTES;
    }

    private void finish(int header, int column) {
        int length = end - header - HEADER_BYTES;
        text.putInt(header, column | length << Short.SIZE);
        text.put(header + Integer.BYTES, (byte) (length >>> Short.SIZE));
        sizes[column] += length;
    }

    /** Gives the position of the next escape, or else {@code to}. */
    private int copyUnescaped(int from, int to) {
        int escape = JsonEscapes.find(text, from, to);
        copy(from, escape - from);
        return escape;
    }

    private void copy(int from, int length) {
        if (length <= 2 * Long.BYTES && from - end >= 2 * Long.BYTES) {
            text.putLong(end, text.getLong(from));
            text.putLong(end + Long.BYTES, text.getLong(from + Long.BYTES));
        } else {
            text.move(from, end, length);
        }
        end += length;
    }

    private void put(int lowestByte) {
        text.put(end++, (byte) lowestByte);
    }
}
