package io.flinkgpu.runtime.engine;

import org.apache.flink.annotation.Internal;

/**
 * The position of a percentile among sorted values, counted from 1, and Flink's interpolation
 * between the two values around it.
 *
 * @param position may lie between two values
 */
@Internal
public record Percentile(double position, long valueCount) {
    /** There is a value. */
    public static Percentile of(double fraction, long valueCount) {
        return new Percentile(fraction * (valueCount - 1) + 1, valueCount);
    }

    /** A double may round a position past the last value. */
    public long lower() {
        return Math.min((long) Math.floor(position), valueCount);
    }

    public long higher() {
        return Math.min((long) Math.ceil(position), valueCount);
    }

    /** The percentile, from the values at {@link #lower} and {@link #higher}. */
    public double between(double lowerValue, double higherValue) {
        return Double.compare(lowerValue, higherValue) == 0
                ? lowerValue
                : (Math.ceil(position) - position) * lowerValue
                        + (position - Math.floor(position)) * higherValue;
    }
}
