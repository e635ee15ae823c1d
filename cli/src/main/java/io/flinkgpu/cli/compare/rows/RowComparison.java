package io.flinkgpu.cli.compare.rows;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;

/**
 * Compares the rows of two runs, however many there are, in a fixed amount of memory. Each row
 * needs a partner of its own in the other run, so duplicates count.
 */
@Internal
public final class RowComparison {
    private static final long SORT_BYTES = 16L << 20;
    private static final int EXAMPLES_OF_EACH = 5;

    private record Place(boolean actual, long position) {}

    private final List<ColumnCheck> checks;
    private final List<Integer> orderColumns;
    private final long sortBytes;

    /**
     * @param orderColumns the columns that have to agree place by place; none for any order
     */
    public RowComparison(List<ColumnCheck> checks, List<Integer> orderColumns) {
        this(checks, orderColumns, SORT_BYTES);
    }

    RowComparison(List<ColumnCheck> checks, List<Integer> orderColumns, long sortBytes) {
        this.checks = checks;
        this.orderColumns = orderColumns;
        this.sortBytes = sortBytes;
    }

    public Difference difference(RowFile actual, RowFile expected) throws IOException {
        RowKeys keys = new RowKeys(expected.type(), checks);
        long onlyActual = 0;
        long onlyExpected = 0;
        long inexact = 0;
        List<Place> examples = new ArrayList<>();
        try (SortedKeys actualKeys = SortedKeys.of(actual, keys, sortBytes);
                SortedKeys expectedKeys = SortedKeys.of(expected, keys, sortBytes)) {
            RowKey left = actualKeys.next();
            RowKey right = expectedKeys.next();
            while (left != null || right != null) {
                int order = left == null ? 1 : right == null ? -1 : keys.compare(left, right);
                if (order < 0 && onlyActual++ < EXAMPLES_OF_EACH) {
                    examples.add(new Place(true, requireNonNull(left).position));
                } else if (order > 0 && onlyExpected++ < EXAMPLES_OF_EACH) {
                    examples.add(new Place(false, requireNonNull(right).position));
                } else if (order == 0
                        && requireNonNull(left).compareTo(requireNonNull(right)) != 0) {
                    inexact++;
                }
                left = order <= 0 ? actualKeys.next() : left;
                right = order >= 0 ? expectedKeys.next() : right;
            }
        }
        OptionalLong misplaced =
                examples.isEmpty() && !orderColumns.isEmpty()
                        ? firstMisplaced(actual, expected)
                        : OptionalLong.empty();
        misplaced.ifPresent(
                place -> examples.addAll(List.of(new Place(true, place), new Place(false, place))));
        return new Difference(
                onlyActual, onlyExpected, inexact, misplaced, fetch(examples, actual, expected));
    }

    private OptionalLong firstMisplaced(RowFile actual, RowFile expected) throws IOException {
        RowKeys keys =
                new RowKeys(
                        expected.type(),
                        IntStream.range(0, checks.size())
                                .mapToObj(
                                        i ->
                                                orderColumns.contains(i)
                                                        ? checks.get(i)
                                                        : ColumnCheck.NONE)
                                .toList());
        try (RowFile.Reader left = actual.read();
                RowFile.Reader right = expected.read()) {
            for (long place = 0; place < expected.count(); place++) {
                if (keys.compare(keys.of(left.next(), place), keys.of(right.next(), place)) != 0) {
                    return OptionalLong.of(place);
                }
            }
        }
        return OptionalLong.empty();
    }

    private static List<Difference.Example> fetch(
            List<Place> places, RowFile actual, RowFile expected) throws IOException {
        Map<Place, RowData> rows = new HashMap<>();
        for (boolean side : List.of(true, false)) {
            TreeSet<Long> wanted = new TreeSet<>();
            places.stream().filter(p -> p.actual() == side).forEach(p -> wanted.add(p.position()));
            try (RowFile.Reader reader = (side ? actual : expected).read()) {
                for (long position = 0; !wanted.isEmpty(); position++) {
                    RowData row = reader.next();
                    if (wanted.remove(position)) {
                        rows.put(new Place(side, position), row);
                    }
                }
            }
        }
        return places.stream()
                .map(p -> new Difference.Example(p.actual(), requireNonNull(rows.get(p))))
                .toList();
    }
}
