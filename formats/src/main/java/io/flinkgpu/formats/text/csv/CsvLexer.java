package io.flinkgpu.formats.text.csv;

import io.flinkgpu.formats.text.load.RowEndFinder;
import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.formats.text.syntax.TextFormat;
import io.flinkgpu.formats.text.syntax.TextSearch;

/**
 * Finds where a row ends for Jackson's CSV parser, which Flink uses, however odd the row is. It
 * follows {@code CsvDecoder} of Jackson 2.20, also where that recovers from an error.
 *
 * <p>After a line feed that ends a row, the parser remembers nothing of the text before it. So a
 * reader that starts there, or whose input ends there, gives the same rows as one that reads on.
 */
final class CsvLexer implements RowEndFinder {
    /** Jackson gives up on a cell of 20 million characters, and recovers in the middle of it. */
    static final int MAX_ROW_BYTES = 16 << 20;

    private static final int NEVER = -1;

    private enum State {
        ROW_START,
        COMMENT,
        CELL_START,
        BARE,
        BARE_ESCAPE,
        QUOTED,
        QUOTED_ESCAPE,
        /** The quote may close the cell, or be the first of two. */
        QUOTE,
        CLOSED,
        /** No later position is known to start a row. */
        LOST
    }

    private final TextFormat.Csv format;
    private final int quote;
    private final int escape;
    private State state = State.ROW_START;
    private long rowBytes;

    /** How many bytes the current character still lacks, and the least that the next may be. */
    private int lacking;

    private int least;

    /** Starts at the start of a row. */
    CsvLexer(TextFormat.Csv format) {
        this.format = format;
        this.quote = format.quote() == TextFormat.NONE ? NEVER : format.quote();
        this.escape = format.escape() == TextFormat.NONE ? NEVER : format.escape();
    }

    /** The position after the row that starts here, or -1 if none is known up to the limit. */
    static int endOfRow(TextFormat.Csv format, TextBytes text, int from, int limit) {
        CsvLexer lexer = new CsvLexer(format);
        long delimiters = TextSearch.repeat(format.delimiter());
        long quotes = TextSearch.repeat(format.quote());
        long escapes = TextSearch.repeat(format.escape());
        for (int at = from; at < limit && lexer.state != State.LOST; at++) {
            if (lexer.lacking == 0 && (lexer.state == State.BARE || lexer.state == State.QUOTED)) {
                int special = TextSearch.findSpecial(text, at, delimiters, quotes, escapes);
                lexer.rowBytes += special - at;
                at = special;
            }
            if (at < limit && lexer.isAt(text.get(at))) {
                return at + 1;
            }
        }
        return -1;
    }

    @Override
    public boolean isAt(byte next) {
        int unsigned = Byte.toUnsignedInt(next);
        if (++rowBytes > MAX_ROW_BYTES) {
            state = State.LOST;
        } else if (lacking > 0 || next < 0) {
            takePartOfCharacter(unsigned);
        } else {
            state = after(unsigned);
        }
        return next == '\n' && state == State.ROW_START;
    }

    /** Jackson fails on most text that is no UTF-8, but reads an overlong quote as a quote. */
    private void takePartOfCharacter(int next) {
        if (lacking > 0) {
            state = next < least || next > 0xbf ? State.LOST : state;
            lacking--;
            least = 0x80;
        } else if (next < 0xc2 || next > 0xf4) {
            state = State.LOST;
        } else {
            lacking = next < 0xe0 ? 1 : next < 0xf0 ? 2 : 3;
            least = next == 0xe0 ? 0xa0 : 0x80;
            state = after(next);
            // The parser sees both halves of a surrogate pair.
            state = lacking == 3 ? after(next) : state;
        }
    }

    private State after(int next) {
        return switch (state) {
            case ROW_START -> afterRowStart(next);
            case COMMENT -> isLineBreak(next) ? State.ROW_START : State.COMMENT;
            case CELL_START -> afterCellStart(next);
            case BARE -> afterBare(next);
            case BARE_ESCAPE -> State.BARE;
            case QUOTED ->
                    next == quote
                            ? State.QUOTE
                            : next == escape ? State.QUOTED_ESCAPE : State.QUOTED;
            case QUOTED_ESCAPE -> State.QUOTED;
            case QUOTE -> next == quote ? State.QUOTED : afterClosed(next);
            case CLOSED -> afterClosed(next);
            case LOST -> State.LOST;
        };
    }

    private State afterRowStart(int next) {
        if (format.comments() && (next == '#' || next == ' ')) {
            return next == '#' ? State.COMMENT : State.ROW_START;
        }
        return afterCellStart(next);
    }

    private State afterCellStart(int next) {
        State bare = afterBare(next);
        if (next == quote) {
            return State.QUOTED;
        }
        return bare == State.BARE && format.trims() && next <= ' ' ? State.CELL_START : bare;
    }

    private State afterBare(int next) {
        if (isLineBreak(next)) {
            return State.ROW_START;
        }
        if (next == format.delimiter()) {
            return State.CELL_START;
        }
        return next == escape ? State.BARE_ESCAPE : State.BARE;
    }

    /** Anything but a space or a delimiter is an error, after which a new cell starts. */
    private State afterClosed(int next) {
        if (isLineBreak(next)) {
            return State.ROW_START;
        }
        return next <= ' ' && next != format.delimiter() ? State.CLOSED : State.CELL_START;
    }

    private static boolean isLineBreak(int character) {
        return character == '\n' || character == '\r';
    }
}
