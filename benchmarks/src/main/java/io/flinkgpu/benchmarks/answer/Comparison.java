package io.flinkgpu.benchmarks.answer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether two answers to a query agree, and describes the first difference. Rows must come
 * in the expected order, except among rows that tie on every sort column. Where LIMIT cuts through
 * such a tie, any of the tied rows will do.
 */
@Internal
public final class Comparison {
    private final RowOrder order;
    private final Optional<ValueMatch> acrossSystems;
    private final Supplier<Answer> beyondLimit;

    /**
     * @param beyondLimit the query's rows under a larger LIMIT; asked for only when two answers
     *     differ inside the tie at the limit
     */
    public Comparison(RowOrder order, Supplier<Answer> beyondLimit) {
        this(order, Optional.of(ValueMatch.ACROSS_TYPES), beyondLimit);
    }

    /**
     * @param acrossSystems how Flink's values have to match another system's, if at all
     */
    public Comparison(
            RowOrder order, Optional<ValueMatch> acrossSystems, Supplier<Answer> beyondLimit) {
        this.acrossSystems = acrossSystems;
        this.order = order;
        this.beyondLimit = beyondLimit;
    }

    public Optional<ValueMatch> acrossSystems() {
        return acrossSystems;
    }

    /** The first difference in words, or nothing if the answers agree. */
    public Optional<String> difference(Answer actual, Answer expected, ValueMatch match) {
        if (actual.columns().size() != expected.columns().size()) {
            return Optional.of(
                    "has columns %s, expected %s".formatted(actual.columns(), expected.columns()));
        }
        int rowCount = expected.rows().size();
        if (actual.rows().size() != rowCount) {
            return Optional.of(
                    "has %d rows, expected %d".formatted(actual.rows().size(), rowCount));
        }
        int[] keys = order.positionsIn(expected);
        int start = 0;
        while (start < rowCount) {
            List<@Nullable Object> first = expected.rows().get(start);
            int end = start + 1;
            while (end < rowCount
                    && agree(expected.rows().get(end), first, keys, ValueMatch.EXACT)) {
                end++;
            }
            List<List<@Nullable Object>> tied = actual.rows().subList(start, end);
            List<List<@Nullable Object>> wanted = expected.rows().subList(start, end);
            int stray = firstUnmatched(tied, wanted, match);
            // Rows that differ only in type or scale are the same choice from a tie, and wrong.
            if (stray >= 0
                    && (firstUnmatched(tied, wanted, ValueMatch.ACROSS_TYPES) < 0
                            || !isCutTie(tied, first, keys, end, match))) {
                return Optional.of(
                        "row %d is %s, expected %s%s"
                                .formatted(
                                        start + stray + 1,
                                        tied.get(stray),
                                        expected.rows().get(start + stray),
                                        tied.size() > 1 ? " or a row that ties with it" : ""));
            }
            start = end;
        }
        return Optional.empty();
    }

    /** Whether the rows are another valid choice from a tie that the limit cuts. */
    private boolean isCutTie(
            List<List<@Nullable Object>> tied,
            List<@Nullable Object> expected,
            int[] keys,
            int end,
            ValueMatch match) {
        return order.limit().equals(OptionalInt.of(end))
                && tied.stream().allMatch(row -> agree(row, expected, keys, match))
                && firstUnmatched(tied, beyondLimit.get().rows(), ValueMatch.ACROSS_TYPES) < 0;
    }

    /** Pairs each row with a candidate of its own; gives the first row left over, or -1. */
    private static int firstUnmatched(
            List<List<@Nullable Object>> rows,
            List<List<@Nullable Object>> candidates,
            ValueMatch match) {
        List<List<@Nullable Object>> left = new ArrayList<>(candidates);
        for (int position = 0; position < rows.size(); position++) {
            List<@Nullable Object> row = rows.get(position);
            int[] all = IntStream.range(0, row.size()).toArray();
            int found = 0;
            while (found < left.size() && !agree(row, left.get(found), all, match)) {
                found++;
            }
            if (found == left.size()) {
                return position;
            }
            left.remove(found);
        }
        return -1;
    }

    private static boolean agree(
            List<@Nullable Object> actual,
            List<@Nullable Object> expected,
            int[] columns,
            ValueMatch match) {
        return Arrays.stream(columns).allMatch(i -> match.test(actual.get(i), expected.get(i)));
    }
}
