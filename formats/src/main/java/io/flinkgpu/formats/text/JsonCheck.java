package io.flinkgpu.formats.text;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Accepts lines that are one strict JSON object each, in which every column has at most one plain
 * value.
 */
final class JsonCheck implements LineCheck {
    private static final long QUOTES = Bytes.repeat('"');
    private static final long BACKSLASHES = Bytes.repeat('\\');
    private static final byte[] NULL = "null".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] TRUE = "true".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] FALSE = "false".getBytes(StandardCharsets.US_ASCII);
    private static final int ESCAPE_BYTES = 6;

    // These lie below the limits of both parsers.
    private static final int MAX_DEPTH = 32;
    private static final int MAX_TOKEN_BYTES = 512;
    private static final int MAX_STRING_BYTES = 1 << 20;

    private static final int KNOWN_NAMES = 256;

    private final boolean needsEveryField;
    private final byte[][] names;
    private final CellCheck[] cells;

    JsonCheck(TextFormat.Json format, RowType fileType, List<String> parsed) {
        this.needsEveryField = format.needsEveryField();
        this.names =
                parsed.stream()
                        .map(name -> name.getBytes(StandardCharsets.UTF_8))
                        .toArray(byte[][]::new);
        this.cells =
                parsed.stream()
                        .map(
                                name ->
                                        new CellCheck(
                                                name,
                                                fileType.getTypeAt(fileType.getFieldIndex(name)),
                                                format.timeSeparator()))
                        .toArray(CellCheck[]::new);
    }

    @Override
    public Verdict check(ByteBuffer text, int from, int to, boolean fileStart) {
        Pass pass = new Pass(text);
        int lastLine = from;
        for (int at = from; at < to; ) {
            lastLine = at;
            at = pass.line(at);
            if (at < 0) {
                return Verdict.oddLines(pass.reason);
            }
        }
        return new Verdict(Kind.PLAIN, pass.rows, lastLine, "");
    }

    /**
     * A checked name and its colon.
     *
     * @param column -1 if it names none
     */
    private record Name(int start, int length, int column) {}

    /** Each method takes the start of something, and gives the position after it or -1. */
    private final class Pass {
        private final ByteBuffer text;

        /** For each column, the number of the last row that had it, from 1. */
        private final int[] seenIn = new int[cells.length];

        /** Most lines name their fields as the line before, which spares checking the names. */
        private final @Nullable Name[] knownNames = new Name[KNOWN_NAMES];

        private String reason = "a line is not one plain JSON object";
        private int rows;
        private int fields;
        private boolean escaped;

        Pass(ByteBuffer text) {
            this.text = text;
        }

        int line(int from) {
            int at = from;
            // Flink skips an empty line, and fails on one of spaces.
            if (text.get(at) != '\n' && text.get(at) != '\r') {
                rows++;
                fields = 0;
                at = skipSpaces(at);
                at = text.get(at) == '{' ? object(at, 0) : -1;
                if (at < 0) {
                    return -1;
                }
                if (needsEveryField && fields < cells.length) {
                    return refuse("a line lacks a field");
                }
                at = skipSpaces(at);
            }
            at += text.get(at) == '\r' ? 1 : 0;
            return text.get(at) == '\n' ? at + 1 : -1;
        }

        private int object(int from, int depth) {
            int at = skipSpaces(from + 1);
            if (text.get(at) == '}') {
                return at + 1;
            }
            for (int place = 0; ; place++) {
                Name name =
                        depth == 0 && place < KNOWN_NAMES ? knownName(at, place) : name(at, depth);
                if (name == null) {
                    return -1;
                }
                int column = name.column();
                int start = skipSpaces(at + name.length());
                int end = value(start, depth);
                if (end < 0) {
                    return -1;
                }
                if (column >= 0 && !accepts(column, start, end)) {
                    return refuse(cells[column].complaint());
                }
                at = skipSpaces(end);
                if (text.get(at) != ',') {
                    return text.get(at) == '}' ? at + 1 : -1;
                }
                at = skipSpaces(at + 1);
            }
        }

        private @Nullable Name knownName(int at, int place) {
            Name name = knownNames[place];
            if (name == null || !Bytes.repeats(text, at, name.start(), name.length())) {
                name = name(at, 0);
                knownNames[place] = name;
            }
            return name;
        }

        private @Nullable Name name(int at, int depth) {
            int end = text.get(at) == '"' ? string(at) : -1;
            if (end < 0 || escaped || end - at > MAX_TOKEN_BYTES) {
                return null;
            }
            int colon = skipSpaces(end);
            return text.get(colon) == ':'
                    ? new Name(at, colon + 1 - at, depth == 0 ? column(at + 1, end - 1) : -1)
                    : null;
        }

        private int array(int from, int depth) {
            int at = skipSpaces(from + 1);
            if (text.get(at) == ']') {
                return at + 1;
            }
            while (true) {
                int end = value(at, depth);
                if (end < 0) {
                    return -1;
                }
                at = skipSpaces(end);
                if (text.get(at) != ',') {
                    return text.get(at) == ']' ? at + 1 : -1;
                }
                at = skipSpaces(at + 1);
            }
        }

        private int value(int at, int depth) {
            return switch (text.get(at)) {
                case '"' -> string(at);
                case '{' -> depth < MAX_DEPTH ? object(at, depth + 1) : -1;
                case '[' -> depth < MAX_DEPTH ? array(at, depth + 1) : -1;
                case 'n' -> word(at, NULL);
                case 't' -> word(at, TRUE);
                case 'f' -> word(at, FALSE);
                default -> number(at);
            };
        }

        private int column(int from, int to) {
            for (int column = 0; column < names.length; column++) {
                if (Bytes.equal(text, from, to, names[column])) {
                    return column;
                }
            }
            return -1;
        }

        /**
         * Flink takes a string for any type. Of other values, it turns only some into their own
         * text.
         */
        private boolean accepts(int column, int from, int to) {
            if (seenIn[column] == rows) {
                return false;
            }
            seenIn[column] = rows;
            fields++;
            CellCheck cell = cells[column];
            return switch (text.get(from)) {
                case 'n' -> true;
                case '"' -> cell.accepts(text, from + 1, to - 1);
                case '{', '[' -> false;
                default -> cell.accepts(text, from, to);
            };
        }

        private int string(int from) {
            escaped = false;
            int at = from + 1;
            while (at >= 0) {
                at = Bytes.findSpecial(text, at, QUOTES, BACKSLASHES, BACKSLASHES);
                byte found = text.get(at);
                if (found == '"') {
                    return at - from > MAX_STRING_BYTES ? -1 : at + 1;
                }
                at = found == '\\' ? escape(at) : found < 0 ? Bytes.skipCharacter(text, at) : -1;
            }
            return -1;
        }

        private int escape(int at) {
            escaped = true;
            if ("\"\\/bfnrt".indexOf(text.get(at + 1)) >= 0) {
                return at + 2;
            }
            int unit = codeUnit(at);
            if (unit > 0 && Character.isHighSurrogate((char) unit)) {
                return Character.isLowSurrogate((char) codeUnit(at + ESCAPE_BYTES))
                        ? at + 2 * ESCAPE_BYTES
                        : -1;
            }
            return unit > 0 && !Character.isLowSurrogate((char) unit) ? at + ESCAPE_BYTES : -1;
        }

        /** What an escape of four hexadecimal digits stands for, or 0. */
        private int codeUnit(int at) {
            if (text.get(at) != '\\' || text.get(at + 1) != 'u') {
                return 0;
            }
            int unit = 0;
            for (int i = 2; i < ESCAPE_BYTES; i++) {
                byte digit = text.get(at + i);
                if (!HexFormat.isHexDigit(digit)) {
                    return 0;
                }
                unit = unit * 16 + HexFormat.fromHexDigit(digit);
            }
            return unit;
        }

        private int number(int from) {
            int start = text.get(from) == '-' ? from + 1 : from;
            int at = text.get(start) == '0' ? start + 1 : digits(start);
            if (at >= 0 && text.get(at) == '.') {
                at = digits(at + 1);
            }
            if (at >= 0 && (text.get(at) == 'e' || text.get(at) == 'E')) {
                at = digits(text.get(at + 1) == '-' || text.get(at + 1) == '+' ? at + 2 : at + 1);
            }
            return at - from > MAX_TOKEN_BYTES ? -1 : at;
        }

        private int digits(int from) {
            int end = Bytes.findNonDigit(text, from);
            return end > from ? end : -1;
        }

        private int word(int at, byte[] word) {
            return Bytes.equal(text, at, at + word.length, word) ? at + word.length : -1;
        }

        private int skipSpaces(int from) {
            int at = from;
            while (text.get(at) == ' ' || text.get(at) == '\t') {
                at++;
            }
            return at;
        }

        private int refuse(String why) {
            reason = why;
            return -1;
        }
    }
}
