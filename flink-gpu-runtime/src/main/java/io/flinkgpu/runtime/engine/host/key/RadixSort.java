package io.flinkgpu.runtime.engine.host.key;

import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import java.util.Arrays;
import org.apache.flink.annotation.Internal;

/** Sorts a range of unsigned words in place, highest byte first, moving a row number with each. */
@Internal
public final class RadixSort {
    private static final int RADIX = 256;
    private static final int INSERTION_LIMIT = 48;

    private final RawBuffer words;
    private final RawBuffer rows;
    private final int[] next = new int[RADIX];
    private final int[][] endsByDepth = new int[Long.BYTES][RADIX];

    /** Borrows both buffers. */
    public RadixSort(RawBuffer words, RawBuffer rows) {
        this.words = words;
        this.rows = rows;
    }

    public void sort(int from, int to) {
        sort(from, to, 0);
    }

    private void sort(int from, int to, int depth) {
        if (to - from <= INSERTION_LIMIT) {
            insertionSort(from, to);
            return;
        }
        long differing = differingBits(from, to);
        if (differing == 0) {
            return;
        }
        int shift = Math.max(0, Long.SIZE - Byte.SIZE - Long.numberOfLeadingZeros(differing));
        int[] ends = endsByDepth[depth];
        distribute(from, to, shift, ends);
        if (shift > 0) {
            int start = from;
            for (int end : ends) {
                if (end - start > 1) {
                    sort(start, end, depth + 1);
                }
                start = end;
            }
        }
    }

    private long differingBits(int from, int to) {
        long first = words.getLong(from);
        long differing = 0;
        for (int i = from + 1; i < to; i++) {
            differing |= words.getLong(i) ^ first;
        }
        return differing;
    }

    /** Orders the range by one digit, and writes where each digit's run ends. */
    private void distribute(int from, int to, int shift, int[] ends) {
        Arrays.fill(ends, 0);
        for (int i = from; i < to; i++) {
            ends[digit(words.getLong(i), shift)]++;
        }
        int position = from;
        for (int digit = 0; digit < RADIX; digit++) {
            next[digit] = position;
            position += ends[digit];
            ends[digit] = position;
        }
        for (int digit = 0; digit < RADIX; digit++) {
            while (next[digit] < ends[digit]) {
                int here = next[digit];
                swap(here, next[digit(words.getLong(here), shift)]++);
            }
        }
    }

    private void insertionSort(int from, int to) {
        for (int i = from + 1; i < to; i++) {
            long word = words.getLong(i);
            int row = rows.getInt(i);
            int hole = i;
            while (hole > from && Long.compareUnsigned(words.getLong(hole - 1), word) > 0) {
                put(hole, words.getLong(hole - 1), rows.getInt(hole - 1));
                hole--;
            }
            put(hole, word, row);
        }
    }

    private void swap(int first, int second) {
        long word = words.getLong(first);
        int row = rows.getInt(first);
        put(first, words.getLong(second), rows.getInt(second));
        put(second, word, row);
    }

    private void put(int index, long word, int row) {
        words.putLong(index, word);
        rows.putInt(index, row);
    }

    private static int digit(long word, int shift) {
        return (int) (word >>> shift) & (RADIX - 1);
    }
}
