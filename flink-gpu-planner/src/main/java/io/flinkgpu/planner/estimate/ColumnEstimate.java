package io.flinkgpu.planner.estimate;

import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The estimated statistics of one column of a relation.
 *
 * @param distinct the number of different values that are not null
 * @param domain the number of values that those are drawn from: a filter on this column lowers it,
 *     a filter on another column does not
 * @param certainty the share of both counts that can be relied on: 1 for a measured count, 0 for a
 *     mere upper bound
 * @param nullFraction the share of rows that are null
 * @param range the lowest and highest value, for numbers, dates and timestamps
 * @param bytes the average size of a value
 * @param origin the relation that first produced the column
 */
@Internal
public record ColumnEstimate(
        double distinct,
        double domain,
        double certainty,
        double nullFraction,
        @Nullable Range range,
        double bytes,
        Origin origin) {

    /** Keeps both counts at one or more, so that they can be divided by. */
    public ColumnEstimate {
        distinct = Math.max(1, distinct);
        domain = Math.max(distinct, domain);
    }

    /** A closed interval. Dates count in days and timestamps in milliseconds. */
    public record Range(double min, double max) {
        public double width() {
            return max - min;
        }
    }

    /**
     * A relation that produces columns, compared by identity. Columns of one origin may be
     * correlated, and never have more combinations than it has rows.
     */
    public static final class Origin {
        private final double rows;

        public Origin(double rows) {
            this.rows = Math.max(1, rows);
        }

        public double rows() {
            return rows;
        }
    }

    /** The column after a random share of its relation's rows is kept. */
    public ColumnEstimate sampled(double rows, double share) {
        if (share >= 1) {
            return this;
        }
        double rowsPerValue = Math.max(1, rows / distinct);
        return withDistinct(distinct * -Math.expm1(rowsPerValue * Math.log1p(-share)));
    }

    /** The column after a share of its values is kept, and no null. */
    public ColumnEstimate restricted(double share, @Nullable Range newRange) {
        return new ColumnEstimate(
                distinct * share, domain * share, certainty, 0, newRange, bytes, origin);
    }

    public ColumnEstimate withDistinct(double count) {
        return new ColumnEstimate(count, domain, certainty, nullFraction, range, bytes, origin);
    }

    public ColumnEstimate withNullFraction(double fraction) {
        return new ColumnEstimate(distinct, domain, certainty, fraction, range, bytes, origin);
    }
}
