package io.flinkgpu.runtime.engine;

import org.apache.flink.annotation.Internal;

/**
 * Maps doubles to longs whose unsigned order is that of {@link Double#compare}, so that doubles can
 * be sorted and selected digit by digit.
 */
@Internal
public final class DoubleOrder {
    private DoubleOrder() {}

    /** Gives every NaN the same key, which is the greatest. */
    public static long toKey(double value) {
        long bits = Double.doubleToLongBits(value);
        return bits < 0 ? ~bits : bits ^ Long.MIN_VALUE;
    }

    public static double fromKey(long key) {
        return Double.longBitsToDouble(key < 0 ? key ^ Long.MIN_VALUE : ~key);
    }
}
