package io.flinkgpu.runtime.engine.cudf.column;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Searches sorted cuDF columns for many values at once. The columns are ascending, and have rows
 * and no NULLs. Results are INT32.
 */
@Internal
public final class BinarySearches {
    private BinarySearches() {}

    /** For each wanted row, how many of the sorted ones are less. */
    public static ColumnVector countBelow(
            Workspace work, List<ColumnView> sorted, List<ColumnView> wanted) {
        boolean[] unset = new boolean[sorted.size()];
        return work.own(work.table(sorted).lowerBound(unset, work.table(wanted), unset));
    }

    /** For each wanted value, how many of the sorted ones are less or equal. */
    public static ColumnVector countUpTo(Workspace work, ColumnView sorted, ColumnView wanted) {
        boolean[] unset = {false};
        return work.own(
                work.table(List.of(sorted)).upperBound(unset, work.table(List.of(wanted)), unset));
    }
}
