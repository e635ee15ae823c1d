package io.flinkgpu.planner.plan.spec;

import org.apache.flink.annotation.Internal;

/** The joins of SQL. A semi or anti join gives rows of its left side. */
@Internal
public enum JoinType {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    SEMI,
    ANTI;

    /**
     * Whether a side's columns are NULL in some rows, in place of a match.
     *
     * @param side 0 for the left, 1 for the right
     */
    public boolean pads(int side) {
        return this == FULL || this == (side == 0 ? RIGHT : LEFT);
    }

    /**
     * Whether the rows of a side that have no match play no part in the result.
     *
     * @param side 0 for the left, 1 for the right
     */
    public boolean ignoresUnmatched(int side) {
        return switch (this) {
            case INNER, SEMI -> true;
            case LEFT, ANTI -> side == 1;
            case RIGHT -> side == 0;
            case FULL -> false;
        };
    }
}
