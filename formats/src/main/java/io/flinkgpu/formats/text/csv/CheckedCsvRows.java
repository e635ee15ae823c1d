package io.flinkgpu.formats.text.csv;

import io.flinkgpu.formats.text.load.TextSizes;
import java.util.ArrayList;
import java.util.List;

/**
 * The result of a {@link CsvCheck} on consecutive rows in a buffer: how many are plain, and where
 * the odd ones lie between them.
 */
final class CheckedCsvRows {
    /**
     * Flink's reader takes about as long to start as to read this part of a block, so it reads on
     * through fewer plain rows than that.
     */
    private static final int PARTS_OF_BLOCK = 256;

    /** Where more than this part of the text is odd, Flink's reader takes the plain rows too. */
    private static final int MOST_ODD_PART = 4;

    private final int from;
    private final int leastPlainBytes;
    private final int columns;
    private final List<Odd> odd = new ArrayList<>();
    private int to;
    private int plainRows;
    private int oddRows;

    /**
     * Rows for Flink's reader, of which the first and the last are odd.
     *
     * @param rowsBefore how many plain rows precede them
     */
    record Odd(int from, int to, int rowsBefore, String reason) {}

    /** Starts with no rows. */
    CheckedCsvRows(int from, TextSizes sizes, int columns) {
        this.from = from;
        this.to = from;
        this.leastPlainBytes = sizes.block() / PARTS_OF_BLOCK;
        this.columns = columns;
    }

    int from() {
        return from;
    }

    int to() {
        return to;
    }

    int plainRows() {
        return plainRows;
    }

    List<Odd> odd() {
        return odd;
    }

    void addPlain(int end) {
        plainRows++;
        to = end;
    }

    void addOdd(int end, String reason) {
        int last = odd.size() - 1;
        if (last >= 0 && to - odd.get(last).to() <= leastPlainBytes) {
            Odd before = odd.get(last);
            plainRows = before.rowsBefore();
            odd.set(last, new Odd(before.from(), end, plainRows, before.reason()));
        } else {
            odd.add(new Odd(to, end, plainRows, reason));
        }
        oddRows++;
        to = end;
    }

    /** Adds rows that start where these end. */
    void addAll(CheckedCsvRows next) {
        for (Odd rows : next.odd) {
            odd.add(new Odd(rows.from(), rows.to(), plainRows + rows.rowsBefore(), rows.reason()));
        }
        plainRows += next.plainRows;
        oddRows += next.oddRows;
        to = next.to;
    }

    /** Even a blank line takes memory in every column, so each odd row counts for that too. */
    boolean isLargelyOdd() {
        long bytes = odd.stream().mapToLong(rows -> rows.to() - rows.from()).sum();
        return (bytes + (long) oddRows * columns) * MOST_ODD_PART > to - from;
    }
}
