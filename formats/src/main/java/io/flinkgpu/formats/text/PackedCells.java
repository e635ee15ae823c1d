package io.flinkgpu.formats.text;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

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

    private final ByteBuffer text;
    private int end;

    PackedCells(ByteBuffer text, int from) {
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

    /** The position after what was written. */
    int end() {
        return end;
    }

    /** Takes a checked value without its quotes. Nothing from {@code to} on is changed. */
    void add(int column, int from, int to) {
        int target = end + HEADER_BYTES;
        int length = to - from;
        if (from - target >= Long.BYTES && !hasEscape(from, to)) {
            text.putLong(end, column | (long) length << Short.SIZE);
            int done = 0;
            do {
                text.putLong(target + done, text.getLong(from + done));
                done += Long.BYTES;
            } while (done < length);
        } else {
            length = unescape(from, to, target) - target;
            text.putShort(end, (short) column);
            text.putShort(end + 2, (short) length);
            text.put(end + 4, (byte) (length >>> Short.SIZE));
        }
        end = target + length;
    }

    /** Call it once the row's line break is read. */
    void endRow() {
        text.putShort(end, (short) -1);
        end += ROW_END_BYTES;
    }

    private boolean hasEscape(int from, int to) {
        return Bytes.contains(text, from, to, BACKSLASHES);
    }

    /** Gives the position after the copy, which is no longer than the original. */
    private int unescape(int from, int to, int target) {
        int written = target;
        for (int at = from; at < to; ) {
            byte next = text.get(at);
            if (next != '\\') {
                text.put(written++, next);
                at++;
            } else if (text.get(at + 1) != 'u') {
                int letter = JsonValues.ESCAPE_LETTERS.indexOf(text.get(at + 1));
                text.put(written++, (byte) ESCAPED.charAt(letter));
                at += 2;
            } else {
                char unit = JsonValues.codeUnit(text, at);
                int character = unit;
                at += JsonValues.UNIT_ESCAPE_BYTES;
                if (Character.isHighSurrogate(unit)) {
                    character = Character.toCodePoint(unit, JsonValues.codeUnit(text, at));
                    at += JsonValues.UNIT_ESCAPE_BYTES;
                }
                byte[] encoded = Character.toString(character).getBytes(StandardCharsets.UTF_8);
                text.put(written, encoded);
                written += encoded.length;
            }
        }
        return written;
    }
}
