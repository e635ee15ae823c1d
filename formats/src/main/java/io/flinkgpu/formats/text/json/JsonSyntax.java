package io.flinkgpu.formats.text.json;

import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.formats.text.syntax.TextSearch;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/**
 * Finds the end of a JSON name or value within one line, and checks its syntax on the way. Each
 * method takes the position where something starts, and gives the position after it, or -1 if it is
 * malformed or too large.
 */
final class JsonSyntax {
    /** The letters that may follow a backslash, apart from {@code u}. */
    static final String ESCAPE_LETTERS = "\"\\/bfnrt";

    static final int UNIT_ESCAPE_BYTES = 6;

    private static final long QUOTES = TextSearch.repeat('"');
    private static final long BACKSLASHES = TextSearch.repeat('\\');
    private static final byte[] NULL = "null".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] TRUE = "true".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] FALSE = "false".getBytes(StandardCharsets.US_ASCII);

    // These lie below the limits of Flink's parser.
    private static final int MAX_DEPTH = 32;
    private static final int MAX_TOKEN_BYTES = 512;
    private static final int MAX_STRING_BYTES = 1 << 20;

    private JsonSyntax() {}

    static int spaces(TextBytes text, int from) {
        int at = from;
        while (text.get(at) == ' ' || text.get(at) == '\t') {
            at++;
        }
        return at;
    }

    /** A field's name, in quotes and with no escape. */
    static int name(TextBytes text, int from) {
        if (text.get(from) != '"') {
            return -1;
        }
        int end = unescaped(text, from + 1);
        return text.get(end) == '"' && end - from < MAX_TOKEN_BYTES ? end + 1 : -1;
    }

    /** A name in an inner object. It may be a map's key, and so may have escapes. */
    static int innerName(TextBytes text, int from) {
        int end = text.get(from) == '"' ? string(text, from) : -1;
        return end - from <= MAX_TOKEN_BYTES ? end : -1;
    }

    /** A colon and the spaces around it. */
    static int colon(TextBytes text, int from) {
        int at = spaces(text, from);
        return text.get(at) == ':' ? spaces(text, at + 1) : -1;
    }

    /** The value of a line's own field. */
    static int value(TextBytes text, int from) {
        return value(text, from, 0);
    }

    /** A string of ASCII with no escape, from its quote. For another, ask {@link #value}. */
    static int simpleString(TextBytes text, int from) {
        int end = TextSearch.findSpecial(text, from + 1, QUOTES, BACKSLASHES);
        return text.get(end) == '"' && end - from <= MAX_STRING_BYTES ? end + 1 : -1;
    }

    /**
     * A short number with no sign or exponent, right before a comma or a brace. For anything else,
     * ask {@link #value}.
     */
    static int simpleNumber(TextBytes text, int from) {
        long word = text.getLong(from);
        int whole = TextSearch.leadingDigits(word);
        if (whole == Long.BYTES) {
            whole += TextSearch.leadingDigits(text.getLong(from + whole));
        }
        if (whole == 0 || ((byte) word == '0' && whole > 1)) {
            return -1;
        }
        int end = from + whole;
        long rest = text.getLong(end);
        if ((byte) rest == '.') {
            rest >>>= Byte.SIZE;
            int fraction = TextSearch.leadingDigits(rest);
            if (fraction == 0) {
                return -1;
            }
            end += fraction + 1;
            rest >>>= fraction * Byte.SIZE;
        }
        return (byte) rest == ',' || (byte) rest == '}' ? end : -1;
    }

    /** What an escape of four hexadecimal digits stands for, or 0. */
    static char codeUnit(TextBytes text, int at) {
        if (text.get(at) != '\\' || text.get(at + 1) != 'u') {
            return 0;
        }
        int unit = 0;
        for (int i = 2; i < UNIT_ESCAPE_BYTES; i++) {
            byte digit = text.get(at + i);
            if (!HexFormat.isHexDigit(digit)) {
                return 0;
            }
            unit = unit * 16 + HexFormat.fromHexDigit(digit);
        }
        return (char) unit;
    }

    private static int value(TextBytes text, int from, int depth) {
        return switch (text.get(from)) {
            case '"' -> string(text, from);
            case '{' -> depth < MAX_DEPTH ? members(text, from, '}', depth + 1) : -1;
            case '[' -> depth < MAX_DEPTH ? members(text, from, ']', depth + 1) : -1;
            case 'n' -> word(text, from, NULL);
            case 't' -> word(text, from, TRUE);
            case 'f' -> word(text, from, FALSE);
            default -> number(text, from);
        };
    }

    /** An object or an array. */
    private static int members(TextBytes text, int from, char closing, int depth) {
        int at = spaces(text, from + 1);
        if (text.get(at) == closing) {
            return at + 1;
        }
        while (true) {
            if (closing == '}') {
                at = innerName(text, at);
                at = at < 0 ? -1 : colon(text, at);
            }
            at = at < 0 ? -1 : value(text, at, depth);
            if (at < 0) {
                return -1;
            }
            at = spaces(text, at);
            if (text.get(at) != ',') {
                return text.get(at) == closing ? at + 1 : -1;
            }
            at = spaces(text, at + 1);
        }
    }

    private static int string(TextBytes text, int from) {
        int at = closingQuote(text, from + 1);
        return at < 0 || at - from > MAX_STRING_BYTES ? -1 : at + 1;
    }

    private static int closingQuote(TextBytes text, int from) {
        int at = from;
        while (at >= 0) {
            at = unescaped(text, at);
            if (text.get(at) != '\\') {
                return text.get(at) == '"' ? at : -1;
            }
            at = escape(text, at);
        }
        return -1;
    }

    /** Valid characters, up to a quote, a backslash or something that no string may hold. */
    private static int unescaped(TextBytes text, int from) {
        int at = from;
        while (true) {
            at = TextSearch.findSpecial(text, at, QUOTES, BACKSLASHES);
            int next = text.get(at) < 0 ? TextSearch.skipCharacter(text, at) : -1;
            if (next < 0) {
                return at;
            }
            at = next;
        }
    }

    private static int escape(TextBytes text, int at) {
        if (ESCAPE_LETTERS.indexOf(text.get(at + 1)) >= 0) {
            return at + 2;
        }
        char unit = codeUnit(text, at);
        int end = at + UNIT_ESCAPE_BYTES;
        if (Character.isHighSurrogate(unit)) {
            return Character.isLowSurrogate(codeUnit(text, end)) ? end + UNIT_ESCAPE_BYTES : -1;
        }
        return unit > 0 && !Character.isLowSurrogate(unit) ? end : -1;
    }

    private static int number(TextBytes text, int from) {
        int start = text.get(from) == '-' ? from + 1 : from;
        int at = digits(text, start);
        if (at < 0 || (text.get(start) == '0' && at - start > 1)) {
            return -1;
        }
        if (text.get(at) == '.') {
            at = digits(text, at + 1);
        }
        if (at >= 0 && (text.get(at) == 'e' || text.get(at) == 'E')) {
            byte sign = text.get(at + 1);
            at = digits(text, sign == '-' || sign == '+' ? at + 2 : at + 1);
        }
        return at - from > MAX_TOKEN_BYTES ? -1 : at;
    }

    private static int digits(TextBytes text, int from) {
        int end = TextSearch.findNonDigit(text, from);
        return end > from ? end : -1;
    }

    private static int word(TextBytes text, int at, byte[] word) {
        return TextSearch.equal(text, at, at + word.length, word) ? at + word.length : -1;
    }
}
