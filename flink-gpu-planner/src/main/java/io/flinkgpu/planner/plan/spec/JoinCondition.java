package io.flinkgpu.planner.plan.spec;

import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A join's condition, split into keys to hash and the rest.
 *
 * @param nullAware whether this is the condition of a NOT IN on one column
 * @param rest over the left side's columns, then the right side's
 */
@Internal
public record JoinCondition(
        int[] leftKeys,
        int[] rightKeys,
        boolean nullsEqual,
        boolean nullAware,
        @Nullable Scalar rest) {
    public boolean hasKeys() {
        return leftKeys.length > 0;
    }

    /**
     * @param side 0 for the left, 1 for the right
     */
    public int[] keys(int side) {
        return side == 0 ? leftKeys : rightKeys;
    }
}
