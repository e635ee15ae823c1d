package io.flinkgpu.runtime.engine;

import java.io.Serializable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Describes one aggregate function for an engine: it reduces one column of each group to a value of
 * {@code resultType}.
 *
 * <p>A sum's result type may be wider than its input: any integer to BIGINT, FLOAT to DOUBLE, a
 * decimal to 38 digits of the same scale. Integer sums wrap at the result's width. A decimal sum
 * whose total needs more than 38 digits is NULL.
 *
 * @param column the input, or -1 for {@link Kind#COUNT_ROWS}
 */
@Internal
public record Reduction(Kind kind, int column, LogicalType resultType) implements Serializable {
    /** What is computed. NULL inputs are skipped unless a constant says otherwise. */
    public enum Kind {
        /** NULL without values. Floats that are all -0.0 sum to -0.0. */
        SUM,
        /** Starts from (positive) zero. */
        SUM_FROM_ZERO,
        /** Starts from zero, and is NULL if any input is: merges sums that may have overflowed. */
        SUM_STRICT,
        /** The number of values, as BIGINT. */
        COUNT,
        /** The number of rows, as BIGINT. */
        COUNT_ROWS,
        /** NULL without values. NaN only if there is nothing else. */
        MIN,
        /** NULL without values. NaN only if there is nothing else. */
        MAX,
        /** Any one of the values; NULL without values. */
        ANY,
        /** The first value in the order of the rows; NULL without values. */
        FIRST,
        /** The last value in the order of the rows; NULL without values. */
        LAST,
        /**
         * The strings in the order of the rows, with the separator that the column before repeats
         * between them. NULL without values.
         */
        JOIN,
        /**
         * The mean of samples, from their DOUBLE means and, in the column before, their BIGINT
         * sizes. An empty sample has a NULL mean. Samples with one mean give exactly that.
         */
        POOLED_MEAN,
        /**
         * The sum of the squared deviations of samples from their {@link #POOLED_MEAN}, whose two
         * columns precede that of the samples' own such sums. NULL without values.
         */
        POOLED_SQUARES,
        /**
         * An array of the values, NULL or not, of the rows in which the column before is TRUE, in
         * the order of the rows. NULL without such rows.
         */
        LIST,
        /** The elements of arrays in the order of the rows. NULL without elements. */
        MERGED_LISTS,
        /**
         * A map or multiset, in any order, from each value to the sum of the integers that the
         * column before has beside it. All NaNs are one value. Empty without values.
         */
        HISTOGRAM,
        /** The {@link #HISTOGRAM} of the entries of histograms. */
        MERGED_HISTOGRAMS,
        /** The {@link HyperLogLog} registers that the values set. Empty without values. */
        REGISTERS,
        /** Merges {@link HyperLogLog} registers, by keeping the greatest rank of each. */
        MERGED_REGISTERS
    }

    /** The reduction that combines partial results of this one, found in the given column. */
    public Reduction merging(int partialColumn) {
        Kind merge =
                switch (kind) {
                    case COUNT, COUNT_ROWS -> Kind.SUM_FROM_ZERO;
                    case SUM_FROM_ZERO ->
                            resultType.is(LogicalTypeRoot.DECIMAL) ? Kind.SUM_STRICT : kind;
                    case LIST, MERGED_LISTS -> Kind.MERGED_LISTS;
                    case HISTOGRAM, MERGED_HISTOGRAMS -> Kind.MERGED_HISTOGRAMS;
                    case REGISTERS, MERGED_REGISTERS -> Kind.MERGED_REGISTERS;
                    case SUM,
                            SUM_STRICT,
                            MIN,
                            MAX,
                            ANY,
                            FIRST,
                            LAST,
                            JOIN,
                            POOLED_MEAN,
                            POOLED_SQUARES ->
                            kind;
                };
        return new Reduction(merge, partialColumn, resultType);
    }
}
