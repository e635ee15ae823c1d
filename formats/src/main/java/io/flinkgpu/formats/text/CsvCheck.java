package io.flinkgpu.formats.text;

import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Accepts lines that have one cell for each column, quoted as RFC 4180 says or not at all. */
final class CsvCheck implements LineCheck {
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    /** Flink's parser has a limit too. */
    private static final int MAX_CELL_BYTES = 1 << 20;

    private final TextFormat.Csv format;
    private final long delimiters;
    private final long quotes;
    private final long escapes;
    private final byte @Nullable [] nullLiteral;

    /** Null for a column that Flink does not convert. */
    private final @Nullable CellCheck[] cells;

    private final boolean[] mayBeEmpty;

    CsvCheck(TextFormat.Csv format, RowType fileType, List<String> parsed) {
        this.format = format;
        this.delimiters = Bytes.repeat(format.delimiter());
        this.quotes = Bytes.repeat(format.quote());
        this.escapes = Bytes.repeat(format.escape());
        this.nullLiteral =
                format.nullLiteral() == null
                        ? null
                        : format.nullLiteral().getBytes(StandardCharsets.UTF_8);
        this.cells = new CellCheck[fileType.getFieldCount()];
        this.mayBeEmpty = new boolean[cells.length];
        for (String name : parsed) {
            int column = fileType.getFieldIndex(name);
            cells[column] = new CellCheck(name, fileType.getTypeAt(column), format.timeSeparator());
            mayBeEmpty[column] = format.readsEmptyAsNull(fileType.getTypeAt(column));
        }
    }

    @Override
    public Verdict check(Text text, int from, int to, boolean fileStart) {
        boolean marked = fileStart && hasByteOrderMark(text, from);
        String odd = marked ? "it starts with a byte order mark" : null;
        int rows = 0;
        int lastLine = from;
        for (int at = marked ? from + BYTE_ORDER_MARK.length : from; at < to; rows++) {
            lastLine = rows == 0 ? from : at;
            byte first = text.get(at);
            if (first == '\n'
                    || first == '\r'
                    || (format.comments() && (first == '#' || first == ' ' || first == '\t'))
                    || hasByteOrderMark(text, at)) {
                return Verdict.oddLines(
                        "a line is blank, may be a comment or starts with a byte order mark");
            }
            for (int column = 0; column < cells.length; column++) {
                boolean quoted =
                        format.quote() != TextFormat.NONE && text.get(at) == format.quote();
                int end = quoted ? endOfQuoted(text, at + 1) : endOfBare(text, at);
                if (end < 0 || end - at > MAX_CELL_BYTES) {
                    return Verdict.oddLines(
                            "a cell has a stray quote, a line break, an escape or bytes that are not UTF-8 text");
                }
                if (format.trims()
                        && end > at
                        && (isSpace(text.get(at)) || isSpace(text.get(end - 1)))) {
                    odd = "a cell has spaces to trim";
                }
                CellCheck cell = cells[column];
                if (cell != null && odd == null && !accepts(cell, column, text, at, end, quoted)) {
                    odd = cell.complaint();
                }
                at =
                        column + 1 < cells.length
                                ? after(text, end, format.delimiter())
                                : after(text, text.get(end) == '\r' ? end + 1 : end, '\n');
                if (at < 0) {
                    return Verdict.oddLines(
                            "a line does not have exactly " + cells.length + " plain cells");
                }
            }
        }
        return odd == null
                ? new Verdict(Kind.PLAIN, rows, lastLine, List.of(), "")
                : new Verdict(Kind.ODD_VALUES, rows, lastLine, List.of(), odd);
    }

    private boolean accepts(
            CellCheck cell, int column, Text text, int start, int end, boolean quoted) {
        int from = quoted ? start + 1 : start;
        int to = quoted ? end - 1 : end;
        return (from == to && mayBeEmpty[column])
                || cell.accepts(text, from, to)
                || (nullLiteral != null && !quoted && Bytes.equal(text, from, to, nullLiteral));
    }

    /** Where the delimiter or line break should be, or -1. */
    private int endOfBare(Text text, int from) {
        int at = from;
        while (at >= 0) {
            at = Bytes.findSpecial(text, at, delimiters, quotes, escapes);
            byte found = text.get(at);
            if (found == format.delimiter() || found == '\n' || found == '\r') {
                break;
            }
            at = skipOrdinary(text, at);
        }
        return at;
    }

    /** The position after the closing quote, or -1. */
    private int endOfQuoted(Text text, int from) {
        int at = from;
        while (at >= 0) {
            at = Bytes.findSpecial(text, at, quotes, escapes);
            if (text.get(at) != format.quote()) {
                at = skipOrdinary(text, at);
            } else if (text.get(at + 1) == format.quote()) {
                at += 2;
            } else {
                return at + 1;
            }
        }
        return at;
    }

    private static int skipOrdinary(Text text, int at) {
        return text.get(at) < 0 ? Bytes.skipCharacter(text, at) : after(text, at, '\t');
    }

    private static int after(Text text, int at, char expected) {
        return text.get(at) == expected ? at + 1 : -1;
    }

    private static boolean isSpace(byte character) {
        return character == ' ' || character == '\t';
    }

    private static boolean hasByteOrderMark(Text text, int at) {
        return Bytes.equal(text, at, at + BYTE_ORDER_MARK.length, BYTE_ORDER_MARK);
    }
}
