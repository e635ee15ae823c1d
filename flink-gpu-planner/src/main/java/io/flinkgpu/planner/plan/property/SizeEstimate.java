package io.flinkgpu.planner.plan.property;

import io.flinkgpu.planner.estimate.Profile;
import java.util.Arrays;
import org.apache.flink.annotation.Internal;

/**
 * The estimated rows and columns of a node's output.
 *
 * @param isKnown whether every table below the node has a real row count, and not Flink's default
 */
@Internal
public record SizeEstimate(Profile profile, boolean isKnown) {
    public double rows() {
        return profile.rows();
    }

    /** The size of all rows in columnar form. */
    public double bytes() {
        return rows() * profile.rowBytes();
    }

    public SizeEstimate withRows(double rows) {
        return new SizeEstimate(new Profile(rows, profile.columns()), isKnown);
    }

    public SizeEstimate select(int[] columns) {
        return new SizeEstimate(
                new Profile(rows(), Arrays.stream(columns).mapToObj(profile::column).toList()),
                isKnown);
    }
}
