package io.flinkgpu.benchmarks.estimate;

import org.apache.flink.annotation.Internal;

/** The seconds that some work took on stock Flink, and those that it should take with a GPU. */
@Internal
public record Estimate(double stock, double low, double likely, double high) {
    /** For work that the plugin would leave as it is. */
    public static Estimate unchanged(double seconds) {
        return new Estimate(seconds, seconds, seconds, seconds);
    }

    public Estimate plus(Estimate other) {
        return new Estimate(
                stock + other.stock, low + other.low, likely + other.likely, high + other.high);
    }

    public boolean staysTheSame() {
        return equals(unchanged(stock));
    }

    /** Whether even the slow end of the range beats stock Flink. */
    public boolean promisesGain() {
        return high < stock;
    }
}
