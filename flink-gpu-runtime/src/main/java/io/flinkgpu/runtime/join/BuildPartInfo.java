package io.flinkgpu.runtime.join;

/**
 * What one part of a divided build side needs to know about the whole side.
 *
 * @param level how many divisions made it; the whole has rows if there were any
 * @param hot whether dividing it by key is of no use
 * @param nullKey for NOT IN only: whether the whole is known to have a NULL key
 * @param masked whether the rows of either side may have masks
 */
record BuildPartInfo(int level, boolean hot, boolean nullKey, boolean masked) {
    static final BuildPartInfo WHOLE = new BuildPartInfo(0, false, false, false);

    BuildPartInfo withNullKey() {
        return new BuildPartInfo(level, hot, true, masked);
    }

    BuildPartInfo withMasks() {
        return new BuildPartInfo(level, hot, nullKey, true);
    }
}
