package io.flinkgpu.runtime.join;

/**
 * What a part of a build side knows about the whole.
 *
 * @param level how many divisions made it; the whole has rows if there were any
 * @param hot whether dividing it by key is of no use
 * @param nullKey for NOT IN only: whether the whole is known to have a NULL key
 * @param masked whether the rows of either side may have masks
 */
record BuildPartition(int level, boolean hot, boolean nullKey, boolean masked) {
    static final BuildPartition WHOLE = new BuildPartition(0, false, false, false);

    BuildPartition withNullKey() {
        return new BuildPartition(level, hot, true, masked);
    }

    BuildPartition withMasks() {
        return new BuildPartition(level, hot, nullKey, true);
    }
}
