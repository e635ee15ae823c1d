package io.flinkgpu.formats.text.csv;

import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.text.load.LoadedRange;
import io.flinkgpu.formats.text.syntax.TextBytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Splits a range of CSV into blocks of whole rows, and checks them in parallel. A line break may
 * lie inside a quoted cell, so each thread has to guess where the first row of its block starts.
 * Its result counts only if the rows before turn out to end at that place.
 */
final class CsvBlockSplitter {
    private final CsvCheck check;
    private final TextBytes text;
    private final LoadedRange range;
    private final int blockBytes;

    /** For each block, its rows if the guess is right. */
    private final @Nullable CheckedCsvRows[] guessed;

    CsvBlockSplitter(CsvCheck check, TextBytes text, LoadedRange range) {
        this.check = check;
        this.text = text;
        this.range = range;
        this.blockBytes = range.range().sizes().block();
        this.guessed =
                new CheckedCsvRows[Math.max(0, range.last() - range.offset() - 1) / blockBytes + 1];
    }

    /** Call it once the bytes are there. */
    void startChecks(LoadResources resources) {
        for (int i = 1; i < guessed.length; i++) {
            int block = i;
            resources.prepare(() -> guess(block));
        }
        // A small file needs no further thread, and is still in this one's cache.
        guess(0);
    }

    private void guess(int block) {
        int last = last(block);
        // A wrong guess may take all that follows for one quoted cell.
        int limit = Math.min(range.rowLimit(), last + blockBytes);
        int start =
                block == 0 && range.startsFile()
                        ? firstRow()
                        : check.guessRowStart(
                                text, range.offset() + block * blockBytes, last, limit);
        if (start >= 0) {
            CheckedCsvRows rows = check.noRows(start);
            check.addRows(text, rows, last, limit);
            guessed[block] = rows;
        }
    }

    /** The last place at which a row of the block may start. */
    private int last(int block) {
        return Math.min(range.last(), range.offset() + (block + 1) * blockBytes);
    }

    /** For the first range of a file. Jackson skips a byte order mark that has a byte after it. */
    int firstRow() {
        int afterMark = range.offset() + CsvCheck.BYTE_ORDER_MARK.length;
        return afterMark < range.limit() && CsvCheck.hasByteOrderMark(text, range.offset())
                ? afterMark
                : range.offset();
    }

    /** Whether Jackson takes the file for UTF-16 or UTF-32 without a mark, from its first range. */
    boolean isWide() {
        return text.get(range.offset()) == 0 || text.get(range.offset() + 1) == 0;
    }

    /**
     * Call it once the checks have ended. The blocks stop early at a row whose end is not known to
     * be in the buffer.
     *
     * @param first a place at which a row is known to start
     */
    List<CheckedCsvRows> blocks(int first) {
        List<CheckedCsvRows> blocks = new ArrayList<>();
        int at = first;
        for (int block = 0; block < guessed.length; block++) {
            CheckedCsvRows rows = check.noRows(at);
            CheckedCsvRows guess = guessed[block];
            if (guess != null) {
                check.addRows(text, rows, guess.from() - 1, range.rowLimit());
                if (rows.to() == guess.from()) {
                    rows.addAll(guess);
                }
            }
            check.addRows(text, rows, last(block), range.rowLimit());
            if (rows.to() > at) {
                blocks.add(rows);
            }
            at = rows.to();
            if (at <= last(block)) {
                break;
            }
        }
        return blocks;
    }
}
