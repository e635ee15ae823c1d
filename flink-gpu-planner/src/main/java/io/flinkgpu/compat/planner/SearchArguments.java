package io.flinkgpu.compat.planner;

import java.util.List;
import org.apache.calcite.util.Sarg;
import org.apache.flink.annotation.Internal;
import org.apache.flink.calcite.shaded.com.google.common.collect.BoundType;
import org.apache.flink.calcite.shaded.com.google.common.collect.RangeSet;
import org.jspecify.annotations.Nullable;

/**
 * Gives the ranges of a {@code SEARCH} call, which Calcite holds in classes of its shaded Guava.
 */
@Internal
public final class SearchArguments {
    private SearchArguments() {}

    /** Consecutive values. An end is null where the range is unbounded. */
    public record Range(
            @Nullable Comparable<?> lower,
            boolean includesLower,
            @Nullable Comparable<?> upper,
            boolean includesUpper) {}

    /** The values that match, in ascending order. */
    public static List<Range> ranges(Sarg<?> sarg) {
        return list(sarg.rangeSet);
    }

    /** The values that do not match, in ascending order. */
    public static List<Range> gaps(Sarg<?> sarg) {
        return list(sarg.rangeSet.complement());
    }

    private static List<Range> list(RangeSet<? extends Comparable<?>> set) {
        return set.asRanges().stream()
                .map(
                        range ->
                                new Range(
                                        range.hasLowerBound() ? range.lowerEndpoint() : null,
                                        range.hasLowerBound()
                                                && range.lowerBoundType() == BoundType.CLOSED,
                                        range.hasUpperBound() ? range.upperEndpoint() : null,
                                        range.hasUpperBound()
                                                && range.upperBoundType() == BoundType.CLOSED))
                .toList();
    }
}
