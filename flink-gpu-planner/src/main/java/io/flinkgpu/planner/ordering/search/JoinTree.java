package io.flinkgpu.planner.ordering.search;

import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * One order in which to join a set of inputs, with its estimated size and cost.
 *
 * @param inputs the set
 * @param sides the left and right side, or nothing for a single input
 * @param rows the estimated rows of the result
 * @param bytes the estimated size of the result
 * @param crossProducts how many of its joins pair all rows with all rows
 * @param cost the bytes that its joins probe, build and produce
 */
@Internal
public record JoinTree(
        long inputs,
        List<JoinTree> sides,
        double rows,
        double bytes,
        int crossProducts,
        double cost) {

    /** A cross product loses whatever its estimate, since a wrong one costs so much more there. */
    boolean isBetterThan(JoinTree other) {
        return crossProducts != other.crossProducts
                ? crossProducts < other.crossProducts
                : cost < other.cost;
    }
}
