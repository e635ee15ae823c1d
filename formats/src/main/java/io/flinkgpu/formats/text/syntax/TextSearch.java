package io.flinkgpu.formats.text.syntax;

import org.apache.flink.annotation.Internal;

/**
 * Searches text for delimiters, digits and invalid characters, mostly eight bytes at a time. The
 * text must have {@link #PADDING} bytes after its last line.
 */
@Internal
public final class TextSearch {
    public static final int PADDING = 4 * Long.BYTES;

    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final long LOW_BYTES = 0x00ff00ff00ff00ffL;

    private TextSearch() {}

    /** A character as {@link #findSpecial} takes it. */
    public static long repeat(int character) {
        return ONES * character;
    }

    /**
     * The first byte that is one of three characters, a control character or no ASCII. It tests
     * eight at a time, and stops at the end of the line at the latest.
     */
    public static int findSpecial(TextBytes text, int from, long first, long second, long third) {
        for (int at = from; ; at += Long.BYTES) {
            long word = text.getLong(at);
            // A byte borrows if it is zero after the XOR, or below a space. That marks only later
            // bytes wrongly.
            long found =
                    (word
                                    | (word - ONES * ' ')
                                    | ((word ^ first) - ONES)
                                    | ((word ^ second) - ONES)
                                    | ((word ^ third) - ONES))
                            & HIGH_BITS;
            if (found != 0) {
                return at + firstMarked(found);
            }
        }
    }

    /** The same for two characters. */
    public static int findSpecial(TextBytes text, int from, long first, long second) {
        return findSpecial(text, from, first, second, second);
    }

    /** The first byte that is no digit. It tests eight at a time, as {@link #findSpecial} does. */
    public static int findNonDigit(TextBytes text, int from) {
        for (int at = from; ; at += Long.BYTES) {
            long found = nonDigits(text.getLong(at));
            if (found != 0) {
                return at + firstMarked(found);
            }
        }
    }

    /** How many of a word's bytes are digits, before the first that is none. */
    public static int leadingDigits(long word) {
        return firstMarked(nonDigits(word));
    }

    /** The first place of a character, as {@link #repeat} gives it, or else {@code to}. */
    public static int find(TextBytes text, int from, int to, long character) {
        int at = from;
        do {
            long difference = text.getLong(at) ^ character;
            long found = (difference - ONES) & ~difference & HIGH_BITS;
            if (found != 0) {
                return Math.min(to, at + firstMarked(found));
            }
            at += Long.BYTES;
        } while (at < to);
        return to;
    }

    /** The position after the first line feed, or -1. */
    public static int nextLine(TextBytes text, int from, int to) {
        for (int at = from; at < to; at++) {
            if (text.get(at) == '\n') {
                return at + 1;
            }
        }
        return -1;
    }

    /** Where the line with the byte at a position starts, or else {@code from}. */
    public static int lineStart(TextBytes text, int from, int position) {
        int at = position;
        while (at > from && text.get(at - 1) != '\n') {
            at--;
        }
        return at;
    }

    /** The position after a character of several bytes, or -1 if it is not valid UTF-8. */
    public static int skipCharacter(TextBytes text, int at) {
        int lead = text.get(at) & 0xff;
        int second = text.get(at + 1) & 0xff;
        int length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
        boolean overlong =
                lead < 0xc2 || (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
        boolean noCharacter =
                (lead == 0xed && second > 0x9f) || (lead == 0xf4 && second > 0x8f) || lead > 0xf4;
        for (int i = 1; i < length; i++) {
            if ((text.get(at + i) & 0xc0) != 0x80) {
                return -1;
            }
        }
        return overlong || noCharacter ? -1 : at + length;
    }

    static int skipDigits(TextBytes text, int from, int to) {
        return Math.min(findNonDigit(text, from), to);
    }

    /**
     * The values of a word's four pairs of digits, in 16 bits each, or -1 if a byte is no digit.
     */
    static long pairs(long word) {
        long digits = word - ONES * '0';
        return nonDigits(word) != 0 ? -1 : (digits * 10 + (digits >>> Byte.SIZE)) & LOW_BYTES;
    }

    /** The value of a few digits, or -1 if they are none. */
    static int number(TextBytes text, int from, int digits) {
        int value = 0;
        for (int at = from; at < from + digits; at++) {
            byte digit = text.get(at);
            if (!isDigit(digit)) {
                return -1;
            }
            value = value * 10 + digit - '0';
        }
        return value;
    }

    public static boolean equal(TextBytes text, int from, int to, byte[] word) {
        if (to - from != word.length) {
            return false;
        }
        for (int i = word.length - 1; i >= 0; i--) {
            if (text.get(from + i) != word[i]) {
                return false;
            }
        }
        return true;
    }

    /** The first byte with a bit set, or 8. The JIT does not make a shift of the division. */
    private static int firstMarked(long marks) {
        return Long.numberOfTrailingZeros(marks) >>> 3;
    }

    private static long nonDigits(long word) {
        return (word | (word - ONES * '0') | (word + ONES * (0x7f - '9'))) & HIGH_BITS;
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }
}
