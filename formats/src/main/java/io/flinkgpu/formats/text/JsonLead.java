package io.flinkgpu.formats.text;

/**
 * A copy of the checked text before a field's value: the brace or comma, the name and the colon.
 * Most lines name their fields as the line before, and a comparison is quicker than a check.
 */
final class JsonLead {
    private static final int HEAD_BYTES = 3 * Long.BYTES;
    private static final long[] NO_WORDS = {};

    private int length;
    private int column;

    // Three words, which overlap in a short lead, so that most comparisons take no loop.
    private long first;
    private long second;
    private long third;
    private int secondAt;
    private int thirdAt;
    private long mask;
    private long[] rest = NO_WORDS;

    /** Up to the first byte of the value. */
    int length() {
        return length;
    }

    /** The column that it names, or -1. */
    int column() {
        return column;
    }

    /** Takes bytes of which none is a line feed. */
    void set(Text text, int from, int to, int namedColumn) {
        length = to - from;
        column = namedColumn;
        secondAt = wordAt(Long.BYTES);
        thirdAt = wordAt(2 * Long.BYTES);
        first = text.getLong(from);
        second = text.getLong(from + secondAt);
        third = text.getLong(from + thirdAt);
        mask = length < Long.BYTES ? (1L << length * Byte.SIZE) - 1 : -1;
        if (length > HEAD_BYTES + rest.length * Long.BYTES) {
            rest = new long[length / Long.BYTES];
        }
        for (int i = 0; HEAD_BYTES + i * Long.BYTES < length; i++) {
            rest[i] = text.getLong(from + wordAt(HEAD_BYTES + i * Long.BYTES));
        }
    }

    boolean isAt(Text text, int at) {
        long difference =
                (text.getLong(at) ^ first)
                        | (text.getLong(at + secondAt) ^ second)
                        | (text.getLong(at + thirdAt) ^ third);
        return (difference & mask) == 0
                && length > 0
                && (length <= HEAD_BYTES || restIsAt(text, at));
    }

    /** It stops at the end of the line at the latest. */
    private boolean restIsAt(Text text, int at) {
        for (int i = 0; HEAD_BYTES + i * Long.BYTES < length; i++) {
            if (text.getLong(at + wordAt(HEAD_BYTES + i * Long.BYTES)) != rest[i]) {
                return false;
            }
        }
        return true;
    }

    /** Moves a word back so that it ends within the lead, if that is long enough. */
    private int wordAt(int offset) {
        return Math.max(0, Math.min(offset, length - Long.BYTES));
    }
}
