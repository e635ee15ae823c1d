package io.flinkgpu.planner.plan.property;

import org.apache.flink.annotation.Internal;

/**
 * The outputs of a node that are copies of input columns, where a filter on them may move below the
 * node. That holds only if dropping an input row changes no other output row and hides no error.
 *
 * @param sources for each output, the input column that it copies, or -1
 */
@Internal
public record CopiedColumns(int[] sources) {
    public static final CopiedColumns NONE = new CopiedColumns(new int[0]);

    /**
     * The input column that an output copies, or -1. It gives -1 for -1, so calls can be chained.
     */
    public int source(int column) {
        return column >= 0 && column < sources.length ? sources[column] : -1;
    }
}
