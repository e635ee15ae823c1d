package io.flinkgpu.formats.text;

import java.util.Arrays;
import java.util.List;

/**
 * Overwrites checked JSON lines, from their start, with the values that a query reads.
 *
 * <p>A cell is its column in two bytes, its length in three, and its text with no escapes. A NULL
 * has no cell. Two bytes of -1 end a row. The shortest text before a value ({@code ,"a":}) and
 * after a row's last are just as long, so the cells never overtake the reading, however few of the
 * columns a line has.
 */
final class PackedCells {
    static final int MAX_COLUMNS = Short.MAX_VALUE;
    static final int HEADER_BYTES = 5;
    static final int ROW_END_BYTES = 2;

    private static final long BACKSLASHES = Bytes.repeat('\\');
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";

    private final Text text;
    private final int[] columnBytes;
    private int end;

    PackedCells(Text text, int from, int columns) {
        this.columnBytes = new int[columns];
        this.text = text;
        this.end = from;
    }

    /** The column of the cell that starts with this word, or -1 at the end of a row. */
    static int column(long header) {
        return (short) header;
    }

    static int length(long header) {
        return (int) (header >>> Short.SIZE) & 0xffffff;
    }

    /** For each column, the length of its values so far. */
    List<Integer> columnBytes() {
        return Arrays.stream(columnBytes).boxed().toList();
    }

    /** Takes a checked value without its quotes. Nothing from {@code to} on is changed. */
    void add(int column, int from, int to) {
        int header = end;
        end += HEADER_BYTES;
        int at = copyUnescaped(from, to);
        while (at < to) {
            at = unescape(at);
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

    /** Call it once the row's line break is read. */
    void endRow() {
        text.putShort(end, (short) -1);
        end += ROW_END_BYTES;
    }

    private void finish(int header, int column) {
        int length = end - header - HEADER_BYTES;
        text.putInt(header, column | length << Short.SIZE);
        text.put(header + Integer.BYTES, (byte) (length >>> Short.SIZE));
        columnBytes[column] += length;
    }

    /** Gives the position of the next escape, or else {@code to}. */
    private int copyUnescaped(int from, int to) {
        int escape = Bytes.find(text, from, to, BACKSLASHES);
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

    /** Gives the position after the escape, which is longer than what it stands for. */
    private int unescape(int at) {
        if (text.get(at + 1) != 'u') {
            put(ESCAPED.charAt(JsonValues.ESCAPE_LETTERS.indexOf(text.get(at + 1))));
            return at + 2;
        }
        char unit = JsonValues.codeUnit(text, at);
        int next = at + JsonValues.UNIT_ESCAPE_BYTES;
        if (!Character.isHighSurrogate(unit)) {
            putUtf8(unit);
            return next;
        }
        putUtf8(Character.toCodePoint(unit, JsonValues.codeUnit(text, next)));
        return next + JsonValues.UNIT_ESCAPE_BYTES;
    }

    private void putUtf8(int character) {
        if (character < 0x80) {
            put(character);
            return;
        }
        int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
        put((0xff80 >> following) | (character >> (6 * following)));
        while (following-- > 0) {
            put(0x80 | ((character >> (6 * following)) & 0x3f));
        }
    }

    private void put(int lowestByte) {
        text.put(end++, (byte) lowestByte);
    }
}
