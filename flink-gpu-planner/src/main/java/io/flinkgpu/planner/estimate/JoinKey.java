package io.flinkgpu.planner.estimate;

import io.flinkgpu.planner.estimate.ColumnEstimate.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/**
 * Equalities between columns of one table and columns of another, estimated as one key, since the
 * parts of a composite key are seldom independent.
 *
 * <p>Where nothing shows otherwise, the side with fewer possible values is taken as the key that
 * the other refers to. That keeps an upper bound, such as the range of a sparse key, from making
 * the join look selective.
 *
 * @param left the columns of one side
 * @param right the columns that they equal, in the same order
 */
@Internal
public record JoinKey(List<ColumnEstimate> left, List<ColumnEstimate> right) {

    /** Adds an equality to the key of the two tables from which its columns come. */
    public static void add(
            ColumnEstimate left,
            ColumnEstimate right,
            Map<List<ColumnEstimate.Origin>, JoinKey> keys) {
        JoinKey key =
                keys.computeIfAbsent(
                        List.of(left.origin(), right.origin()),
                        origins -> new JoinKey(new ArrayList<>(), new ArrayList<>()));
        key.left.add(left);
        key.right.add(right);
    }

    /** The share of all pairs of rows whose keys are equal. */
    public double selectivity() {
        return present(left) * present(right) / values();
    }

    /** The share of left rows that find a partner among the given number of right rows. */
    public double matchedShare(double rightRows) {
        double possible = combinations(right);
        double held =
                right.stream()
                        .mapToDouble(ColumnEstimate::distinct)
                        .reduce(1, (first, second) -> first * second);
        double kept = Math.min(1, Math.min(held, rightRows) / possible);
        double values = values();
        double counted =
                right.size() == 1 ? Math.min(held, rightRows) * right.get(0).certainty() : 0;
        return present(left)
                * Math.min(1, Math.max(counted, kept * Math.min(possible, values)) / values);
    }

    /** The number of values that both sides draw their keys from. */
    private double values() {
        double values = Math.min(combinations(left), combinations(right));
        for (int part = 0; part < left.size(); part++) {
            values = Math.max(values, leastValues(left.get(part), right.get(part)));
            values = Math.max(values, leastValues(right.get(part), left.get(part)));
        }
        return values;
    }

    /**
     * A column has the values that were counted, and is as dense as its partner over a wider range.
     */
    private static double leastValues(ColumnEstimate column, ColumnEstimate partner) {
        double share = column.certainty();
        Range range = column.range();
        Range partnerRange = partner.range();
        if (range != null && partnerRange != null) {
            double atPartnerDensity =
                    partner.domain() * (range.width() + 1) / (partnerRange.width() + 1);
            share = Math.max(share, Math.min(1, atPartnerDensity / column.domain()));
        }
        return column.distinct() * share;
    }

    private static double combinations(List<ColumnEstimate> columns) {
        double product = 1;
        for (ColumnEstimate column : columns) {
            product *= column.domain();
        }
        return columns.size() == 1 ? product : Math.min(product, columns.get(0).origin().rows());
    }

    private static double present(List<ColumnEstimate> columns) {
        double share = 1;
        for (ColumnEstimate column : columns) {
            share = Math.min(share, 1 - column.nullFraction());
        }
        return share;
    }
}
