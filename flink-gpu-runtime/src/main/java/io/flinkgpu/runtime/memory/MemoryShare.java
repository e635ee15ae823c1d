package io.flinkgpu.runtime.memory;

import org.apache.flink.annotation.Internal;

/**
 * Tells a step how much engine memory its task may fairly use. A step whose state is larger works
 * on it in parts. No figure is less than one batch, since smaller parts would save nothing.
 *
 * @param jobBytes the job's part of the engine
 * @param tasks the job's tasks that divide it
 * @param running how many of them can use the engine at once
 */
@Internal
public record MemoryShare(long jobBytes, int tasks, int running, long batchBytes) {
    /** Sorting or merging holds the pieces, their concatenation, temporaries and the result. */
    private static final int COPIES_AT_WORK = 4;

    /** The other half is for the batches that stream past. */
    private static final int RESIDENT_DIVISOR = 2;

    /** The most state to sort or merge in one go. */
    public long workBytes() {
        return Math.max(batchBytes, jobBytes / running / COPIES_AT_WORK);
    }

    /** The most state that each task keeps in the engine while its input streams past. */
    public long residentBytes() {
        return Math.max(batchBytes, sharedBytes() / tasks);
    }

    /** The same, for state of which all tasks use one copy. */
    public long sharedBytes() {
        return Math.max(batchBytes, jobBytes / RESIDENT_DIVISOR);
    }
}
