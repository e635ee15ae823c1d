package io.flinkgpu.planner.plan.spec;

import io.flinkgpu.planner.plan.property.Requirement;
import org.apache.flink.annotation.Internal;

/**
 * The rows that an OFFSET and a LIMIT keep.
 *
 * @param end the offset plus the limit, or {@link Long#MAX_VALUE} without a LIMIT
 * @param global whether it counts all rows in one task, and not those of each task by themselves
 */
@Internal
public record RowRange(long offset, long end, boolean global) {
    /**
     * Only the count of all rows can apply the offset, so each task keeps all its rows up to the
     * end.
     */
    public RowRange {
        offset = global ? offset : 0;
    }

    public Requirement requirement() {
        return global ? Requirement.SINGLE : Requirement.NONE;
    }
}
