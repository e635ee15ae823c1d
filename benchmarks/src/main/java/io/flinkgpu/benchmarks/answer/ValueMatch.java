package io.flinkgpu.benchmarks.answer;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** When a value from Flink counts as the expected one. */
@Internal
public enum ValueMatch {
    /** The same class and value, and for decimals the same scale. */
    EXACT {
        @Override
        boolean test(@Nullable Object actual, @Nullable Object expected) {
            return Objects.equals(actual, expected);
        }
    },

    /**
     * The same value in any numeric type. Where the peer computes a double and Flink a decimal,
     * Flink's must be that double rounded half up to Flink's scale; where Flink an integer, as for
     * an average of integers, that double truncated.
     */
    ACROSS_TYPES {
        @Override
        boolean test(@Nullable Object actual, @Nullable Object expected) {
            if (!isFinite(actual) || !isFinite(expected)) {
                return Objects.equals(actual, expected);
            }
            BigDecimal value = exactValue(requireNonNull(actual));
            BigDecimal wanted = exactValue(requireNonNull(expected));
            if (!(expected instanceof Double approximate)) {
                return value.compareTo(wanted) == 0;
            }
            if (actual instanceof Integer || actual instanceof Long) {
                return value.compareTo(wanted.setScale(0, RoundingMode.DOWN)) == 0;
            }
            BigDecimal error = new BigDecimal(DOUBLE_ERROR_ULPS * Math.ulp(approximate));
            BigDecimal low = wanted.subtract(error);
            BigDecimal high = wanted.add(error);
            if (actual instanceof BigDecimal) {
                low = low.setScale(value.scale(), RoundingMode.HALF_UP);
                high = high.setScale(value.scale(), RoundingMode.HALF_UP);
            }
            return low.compareTo(value) <= 0 && value.compareTo(high) <= 0;
        }
    };

    /**
     * The peer sums exactly, then converts two sums to doubles, scales them and divides: a handful
     * of roundings, each worth at most one unit in the result's last place.
     */
    private static final int DOUBLE_ERROR_ULPS = 8;

    abstract boolean test(@Nullable Object actual, @Nullable Object expected);

    private static boolean isFinite(@Nullable Object value) {
        return value instanceof Number number && Double.isFinite(number.doubleValue());
    }

    private static BigDecimal exactValue(Object number) {
        return number instanceof Double || number instanceof Float
                ? new BigDecimal(((Number) number).doubleValue())
                : new BigDecimal(number.toString());
    }
}
