package io.flinkgpu.formats.text.json;

import io.flinkgpu.formats.text.syntax.TextBytes;

/**
 * Remembers the text before a field's value in a JSON line: the brace or comma, the name and the
 * colon. Most lines name their fields as the line before did, and comparing those bytes is quicker
 * than parsing them again.
 */
final class JsonFieldPrefix {
    private static final int HEAD_BYTES = 3 * Long.BYTES;
    private static final long[] NO_WORDS = {};

    private int length;
    private int column;

    // Three words at fixed places, so that most comparisons take no loop.
    // Until they are set, the first equals nothing under its mask.
    private long first = -1;
    private long second;
    private long third;
    private long firstMask;
    private long secondMask;
    private long thirdMask;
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
    void set(TextBytes text, int from, int to, int namedColumn) {
        length = to - from;
        column = namedColumn;
        firstMask = mask(0);
        secondMask = mask(Long.BYTES);
        thirdMask = mask(2 * Long.BYTES);
        first = text.getLong(from) & firstMask;
        second = text.getLong(from + Long.BYTES) & secondMask;
        third = text.getLong(from + 2 * Long.BYTES) & thirdMask;
        if (length > HEAD_BYTES + rest.length * Long.BYTES) {
            rest = new long[length / Long.BYTES];
        }
        for (int i = 0, at = HEAD_BYTES; at < length; i++, at += Long.BYTES) {
            rest[i] = text.getLong(from + at) & mask(at);
        }
    }

    boolean isAt(TextBytes text, int at) {
        long difference =
                (text.getLong(at + 2 * Long.BYTES) & thirdMask ^ third)
                        | (text.getLong(at) & firstMask ^ first)
                        | (text.getLong(at + Long.BYTES) & secondMask ^ second);
        return difference == 0 && (length <= HEAD_BYTES || restIsAt(text, at));
    }

    /** It stops at the end of the line at the latest. */
    private boolean restIsAt(TextBytes text, int from) {
        for (int i = 0, at = HEAD_BYTES; at < length; i++, at += Long.BYTES) {
            if ((text.getLong(from + at) & mask(at)) != rest[i]) {
                return false;
            }
        }
        return true;
    }

    /** Selects the bytes of the word at this offset that lie within the lead. */
    private long mask(int offset) {
        int bytes = Math.max(0, length - offset);
        return bytes < Long.BYTES ? (1L << bytes * Byte.SIZE) - 1 : -1;
    }
}
