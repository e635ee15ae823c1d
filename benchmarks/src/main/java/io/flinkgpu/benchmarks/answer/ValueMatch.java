package io.flinkgpu.benchmarks.answer;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.function.BiPredicate;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A rule that decides whether one value of an answer counts as equal to the expected value. Answers
 * from another system need a looser rule, because its result types differ from Flink's.
 */
@Internal
public final class ValueMatch {
    /** The same class and value, and for decimals the same scale. */
    public static final ValueMatch EXACT = new ValueMatch(Objects::equals);

    /**
     * The same value in any numeric type. Where the peer computes a double and Flink a decimal,
     * Flink's must be that double rounded half up to Flink's scale; where Flink an integer, as for
     * an average of integers, that double truncated.
     */
    public static final ValueMatch ACROSS_TYPES = new ValueMatch(ValueMatch::isSameAcrossTypes);

    /**
     * The peer sums exactly, then converts two sums to doubles, scales them and divides: a handful
     * of roundings, each worth at most one unit in the result's last place.
     */
    private static final int DOUBLE_ERROR_ULPS = 8;

    private final BiPredicate<@Nullable Object, @Nullable Object> test;

    private ValueMatch(BiPredicate<@Nullable Object, @Nullable Object> test) {
        this.test = test;
    }

    /** As {@link #ACROSS_TYPES}, but a number may also be off by this share of the expected one. */
    public static ValueMatch acrossTypes(double tolerance) {
        return new ValueMatch(
                (actual, expected) ->
                        isSameAcrossTypes(actual, expected)
                                || (actual instanceof Number estimate
                                        && expected instanceof Number exact
                                        && Math.abs(estimate.doubleValue() - exact.doubleValue())
                                                < tolerance * Math.abs(exact.doubleValue())));
    }

    public boolean test(@Nullable Object actual, @Nullable Object expected) {
        return test.test(actual, expected);
    }

    private static boolean isSameAcrossTypes(@Nullable Object actual, @Nullable Object expected) {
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

    private static boolean isFinite(@Nullable Object value) {
        return value instanceof Number number && Double.isFinite(number.doubleValue());
    }

    private static BigDecimal exactValue(Object number) {
        return number instanceof Double || number instanceof Float
                ? new BigDecimal(((Number) number).doubleValue())
                : new BigDecimal(number.toString());
    }
}
