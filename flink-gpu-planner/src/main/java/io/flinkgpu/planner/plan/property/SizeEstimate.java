package io.flinkgpu.planner.plan.property;

import io.flinkgpu.planner.estimate.RelationEstimate;
import java.util.Arrays;
import org.apache.flink.annotation.Internal;

/**
 * The estimated rows and columns of a node's output.
 *
 * @param isKnown whether every table below the node has a real row count, and not Flink's default
 */
@Internal
public record SizeEstimate(RelationEstimate estimate, boolean isKnown) {
    public double rows() {
        return estimate.rows();
    }

    /** The size of all rows in columnar form. */
    public double bytes() {
        return rows() * estimate.rowBytes();
    }

    public SizeEstimate withRows(double rows) {
        return new SizeEstimate(new RelationEstimate(rows, estimate.columns()), isKnown);
    }

    public SizeEstimate select(int[] columns) {
        return new SizeEstimate(
                new RelationEstimate(
                        rows(), Arrays.stream(columns).mapToObj(estimate::column).toList()),
                isKnown);
    }
}
