package io.flinkgpu.formats.text.csv;

import io.flinkgpu.formats.text.load.TextSizes;
import io.flinkgpu.formats.text.syntax.CellCheck;
import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.formats.text.syntax.TextFormat;
import io.flinkgpu.formats.text.syntax.TextSearch;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Checks which rows of CSV are <em>plain</em>, so that cuDF reads them exactly as Flink does, and
 * which are <em>odd</em>. A plain row has one cell for each column, quoted as RFC 4180 says or not
 * at all. Any thread may call this.
 */
final class CsvCheck {
    static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    /** Flink's parser has a limit too. */
    private static final int MAX_CELL_BYTES = 1 << 20;

    /** How many lines are tried as the start of a row. */
    private static final int GUESSES = 64;

    private final TextFormat.Csv format;
    private final TextSizes sizes;
    private final long delimiters;
    private final long quotes;
    private final long escapes;
    private final byte @Nullable [] nullLiteral;

    /** Null for a column that Flink does not convert. */
    private final @Nullable CellCheck[] cells;

    private final boolean[] mayBeEmpty;
    private final String wrongCells;

    CsvCheck(TextFormat.Csv format, RowType fileType, List<String> parsed, TextSizes sizes) {
        this.format = format;
        this.sizes = sizes;
        this.delimiters = TextSearch.repeat(format.delimiter());
        this.quotes = TextSearch.repeat(format.quote());
        this.escapes = TextSearch.repeat(format.escape());
        this.nullLiteral =
                format.nullLiteral() == null
                        ? null
                        : format.nullLiteral().getBytes(StandardCharsets.UTF_8);
        this.cells = new CellCheck[fileType.getFieldCount()];
        this.mayBeEmpty = new boolean[cells.length];
        this.wrongCells = "a line does not have exactly " + cells.length + " plain cells";
        for (String name : parsed) {
            int column = fileType.getFieldIndex(name);
            cells[column] = new CellCheck(name, fileType.getTypeAt(column), format.timeSeparator());
            mayBeEmpty[column] = format.readsEmptyAsNull(fileType.getTypeAt(column));
        }
    }

    CheckedCsvRows noRows(int from) {
        return new CheckedCsvRows(from, sizes, cells.length);
    }

    /**
     * Adds the further rows that start at or before {@code last}. It stops early at one that is not
     * known to end by the limit.
     */
    void addRows(TextBytes text, CheckedCsvRows rows, int last, int limit) {
        Pass pass = new Pass(text, limit);
        for (int at = rows.to(); at <= last; at = rows.to()) {
            int end = pass.plainRow(at);
            if (end >= 0) {
                rows.addPlain(end);
                continue;
            }
            end = CsvLexer.endOfRow(format, text, at, limit);
            if (end < 0) {
                return;
            }
            rows.addOdd(end, pass.reason);
        }
    }

    /**
     * Where a row probably starts after {@code from} and at or before {@code last}, or -1. A line
     * inside a quoted cell seldom looks like a plain row.
     */
    int guessRowStart(TextBytes text, int from, int last, int limit) {
        Pass pass = new Pass(text, limit);
        int first = TextSearch.nextLine(text, from, last);
        int line = first;
        for (int tries = 0; tries < GUESSES && line >= 0; tries++) {
            if (pass.plainRow(line) >= 0) {
                return line;
            }
            line = TextSearch.nextLine(text, line, last);
        }
        return first;
    }

    /** A position of -1 means that the row is odd. */
    private final class Pass {
        private final TextBytes text;
        private final int limit;
        private String reason = "";

        Pass(TextBytes text, int limit) {
            this.text = text;
            this.limit = limit;
        }

        /** Gives the start of the next row. */
        int plainRow(int from) {
            byte first = text.get(from);
            if (first == '\n'
                    || first == '\r'
                    || (format.comments() && (first == '#' || first == ' ' || first == '\t'))
                    || hasByteOrderMark(text, from)) {
                return refuse("a line is blank, may be a comment or starts with a byte order mark");
            }
            int at = from;
            for (int column = 0; column < cells.length; column++) {
                boolean quoted =
                        format.quote() != TextFormat.NONE && text.get(at) == format.quote();
                int end = quoted ? endOfQuoted(text, at + 1, limit) : endOfBare(text, at);
                if (end < 0 || end - at > MAX_CELL_BYTES) {
                    return refuse(
                            "a cell is very long, or has an odd quote, an escape or bytes that are not UTF-8 text");
                }
                if (format.trims()
                        && end > at
                        && (isSpace(text.get(at)) || isSpace(text.get(end - 1)))) {
                    return refuse("a cell has spaces to trim");
                }
                CellCheck cell = cells[column];
                if (cell != null && !accepts(cell, column, text, at, end, quoted)) {
                    return refuse(cell.complaint());
                }
                at =
                        column + 1 < cells.length
                                ? after(text, end, format.delimiter())
                                : afterLastCell(text, end);
                if (at < 0) {
                    return refuse(wrongCells);
                }
            }
            return at > from && at <= limit ? at : refuse(wrongCells);
        }

        private int refuse(String why) {
            reason = why;
            return -1;
        }
    }

    private boolean accepts(
            CellCheck cell, int column, TextBytes text, int start, int end, boolean quoted) {
        int from = quoted ? start + 1 : start;
        int to = quoted ? end - 1 : end;
        return (from == to && mayBeEmpty[column])
                || cell.accepts(text, from, to)
                || (nullLiteral != null
                        && !quoted
                        && TextSearch.equal(text, from, to, nullLiteral));
    }

    /** The start of the next row, or -1. cuDF ignores the empty cell after a trailing delimiter. */
    private int afterLastCell(TextBytes text, int end) {
        int at = format.trailingDelimiter() && text.get(end) == format.delimiter() ? end + 1 : end;
        return after(text, text.get(at) == '\r' ? at + 1 : at, '\n');
    }

    /** Where the delimiter or line break should be, or -1. */
    private int endOfBare(TextBytes text, int from) {
        int at = from;
        while (at >= 0) {
            at = TextSearch.findSpecial(text, at, delimiters, quotes, escapes);
            byte found = text.get(at);
            if (found == format.delimiter() || found == '\n' || found == '\r') {
                break;
            }
            at = skipOrdinary(text, at);
        }
        return at;
    }

    /** The position after the closing quote, or -1. */
    private int endOfQuoted(TextBytes text, int from, int limit) {
        int at = from;
        while (at >= 0) {
            at = TextSearch.findSpecial(text, at, quotes, escapes);
            byte found = text.get(at);
            if (found == '\n' || found == '\r') {
                at = at + 1 < limit && !misleadsCudf(text, at) ? at + 1 : -1;
            } else if (found != format.quote()) {
                at = skipOrdinary(text, at);
            } else if (text.get(at + 1) == format.quote()) {
                at += 2;
            } else {
                return at + 1;
            }
        }
        return at;
    }

    /** cuDF takes a quote after a line feed for the cell's end, even if a second quote follows. */
    private boolean misleadsCudf(TextBytes text, int at) {
        return text.get(at) == '\n'
                && text.get(at + 1) == format.quote()
                && text.get(at + 2) == format.quote();
    }

    private static int skipOrdinary(TextBytes text, int at) {
        return text.get(at) < 0 ? TextSearch.skipCharacter(text, at) : after(text, at, '\t');
    }

    private static int after(TextBytes text, int at, char expected) {
        return text.get(at) == expected ? at + 1 : -1;
    }

    private static boolean isSpace(byte character) {
        return character == ' ' || character == '\t';
    }

    static boolean hasByteOrderMark(TextBytes text, int at) {
        return TextSearch.equal(text, at, at + BYTE_ORDER_MARK.length, BYTE_ORDER_MARK);
    }
}
