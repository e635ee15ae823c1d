package io.flinkgpu.runtime.engine.host;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import io.flinkgpu.runtime.engine.host.key.NestedKeys;
import io.flinkgpu.runtime.engine.host.key.NormalizedKeys;
import io.flinkgpu.runtime.engine.host.key.RadixSort;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a batch on the CPU. It sorts the row numbers by one {@link NormalizedKeys word} of one key,
 * and then each run of ties by the next word.
 */
final class Sorter {
    /** The position of a word that precedes a value's own, and says whether it is NULL. */
    private static final int NULL_FLAG = -1;

    private final List<SortKey> keys;
    private final ColumnReader[] columns;
    private final RawBuffer words;
    private final RawBuffer rows;
    private final RadixSort radixSort;

    /** Rows that tie on everything before one word of one key. */
    private record Run(int from, int to, int key, int position) {
        int size() {
            return to - from;
        }
    }

    private Sorter(Batch batch, List<SortKey> keys, RawBuffer words, RawBuffer rows) {
        this.keys = keys;
        this.columns =
                keys.stream()
                        .map(key -> new ColumnReader(batch.column(key.column())))
                        .toArray(ColumnReader[]::new);
        this.words = words;
        this.rows = rows;
        this.radixSort = new RadixSort(words, rows);
    }

    static Column order(BufferAllocator allocator, Batch batch, List<SortKey> keys) {
        int rowCount = batch.rowCount();
        try (ColumnBuilder order =
                        new ColumnBuilder(allocator, ColumnBuilder.ROW_NUMBER, rowCount);
                RawBuffer words = RawBuffer.allocate(allocator, (long) rowCount * Long.BYTES)) {
            RawBuffer rows = order.allocateValues();
            for (int row = 0; row < rowCount; row++) {
                rows.putInt(row, row);
            }
            Sorter sorter = new Sorter(batch, keys, words, rows);
            sorter.sort(sorter.runOfKey(0, rowCount, 0));
            return order.build();
        }
    }

    /**
     * Loops on the largest run of ties and recurses into the others, so the stack stays shallow.
     */
    private void sort(@Nullable Run first) {
        Run run = first;
        while (run != null) {
            loadWords(run);
            radixSort.sort(run.from(), run.to());
            Run largest = null;
            for (int from = run.from(), to; from < run.to(); from = to) {
                to = endOfTies(from, run.to());
                Run ties = to - from > 1 ? runAfter(run, from, to) : null;
                if (ties != null && (largest == null || ties.size() > largest.size())) {
                    sort(largest);
                    largest = ties;
                } else {
                    sort(ties);
                }
            }
            run = largest;
        }
    }

    private void loadWords(Run run) {
        ColumnReader column = columns[run.key()];
        SortKey key = keys.get(run.key());
        if (run.position() == NULL_FLAG) {
            for (int i = run.from(); i < run.to(); i++) {
                words.putLong(i, column.isNull(rows.getInt(i)) == key.nullsFirst() ? 0 : 1);
            }
        } else if (!column.children().isEmpty()) {
            loadRanks(run, column, key.ascending() ? 1 : -1);
        } else {
            long flip = key.ascending() ? 0 : -1;
            for (int i = run.from(); i < run.to(); i++) {
                words.putLong(
                        i, NormalizedKeys.word(column, rows.getInt(i), run.position()) ^ flip);
            }
        }
    }

    /** A nested value's only word is its rank within the run. */
    private void loadRanks(Run run, ColumnReader column, int direction) {
        Comparator<Integer> order =
                (one, other) -> direction * NestedKeys.compare(column, one, column, other);
        List<Integer> sorted =
                IntStream.range(run.from(), run.to()).mapToObj(rows::getInt).sorted(order).toList();
        long rank = 0;
        for (int i = 0; i < sorted.size(); i++) {
            rank += i > 0 && order.compare(sorted.get(i - 1), sorted.get(i)) != 0 ? 1 : 0;
            rows.putInt(run.from() + i, sorted.get(i));
            words.putLong(run.from() + i, rank);
        }
    }

    private int endOfTies(int from, int limit) {
        long word = words.getLong(from);
        int end = from + 1;
        while (end < limit && words.getLong(end) == word) {
            end++;
        }
        return end;
    }

    /** What orders rows that tie within a run, or null if nothing does. */
    private @Nullable Run runAfter(Run run, int from, int to) {
        ColumnReader column = columns[run.key()];
        long word = keys.get(run.key()).ascending() ? words.getLong(from) : ~words.getLong(from);
        boolean continues =
                run.position() == NULL_FLAG
                        ? !column.isNull(rows.getInt(from))
                        : NormalizedKeys.continues(column.physicalType(), run.position(), word);
        return continues
                ? new Run(from, to, run.key(), run.position() + 1)
                : runOfKey(from, to, run.key() + 1);
    }

    private @Nullable Run runOfKey(int from, int to, int key) {
        return key == columns.length
                ? null
                : new Run(from, to, key, columns[key].mayHaveNulls() ? NULL_FLAG : 0);
    }
}
