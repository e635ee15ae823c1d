package io.flinkgpu.planner.node;

import org.apache.flink.annotation.Internal;

/**
 * The columns that a node copies from its input. Only a node that takes each row by itself, and
 * cannot fail on one, has any: rows that nobody wants after it may be dropped before it.
 *
 * @param sources for each output, the input that it copies, or -1
 */
@Internal
public record CopiedColumns(int[] sources) {
    public static final CopiedColumns NONE = new CopiedColumns(new int[0]);

    /** The input that an output copies, or -1. That of -1 is -1. */
    public int source(int column) {
        return column >= 0 && column < sources.length ? sources[column] : -1;
    }
}
