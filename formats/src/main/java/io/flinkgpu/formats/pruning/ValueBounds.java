package io.flinkgpu.formats.pruning;

import io.flinkgpu.runtime.expression.Expression.Literal;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * A lower and an upper bound for the values of a column in a block of a file. NULL and NaN are not
 * covered, and the bounds need not be values of the column.
 */
@Internal
public sealed interface ValueBounds {
    /** Whether {@code value operator literal} may be true of some value. */
    boolean mayCompare(String operator, Literal literal);

    /** The range of one value, or null for a type without ranges. */
    static @Nullable ValueBounds of(Literal value) {
        if (value.value() instanceof String text) {
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            return new Text(bytes, bytes);
        }
        BigDecimal number = Numbers.number(value);
        return number == null ? null : new Numbers(value.type(), number, number);
    }

    /**
     * @param least how the lower end compares with the literal
     * @param greatest how the upper end does
     */
    private static boolean admits(String operator, int least, int greatest) {
        return switch (operator) {
            case "=" -> least <= 0 && greatest >= 0;
            case "<>" -> least != 0 || greatest != 0;
            case "<" -> least < 0;
            case "<=" -> least <= 0;
            case ">" -> greatest > 0;
            case ">=" -> greatest >= 0;
            default -> true;
        };
    }

    /** Text, ordered as unsigned bytes. */
    final class Text implements ValueBounds {
        private final byte[] least;
        private final byte[] greatest;

        public Text(byte[] least, byte[] greatest) {
            this.least = least;
            this.greatest = greatest;
        }

        @Override
        public boolean mayCompare(String operator, Literal literal) {
            // Flink orders text now as UTF-8 and now as UTF-16. Against ASCII the two agree.
            if (!(literal.value() instanceof String text)
                    || !StandardCharsets.US_ASCII.newEncoder().canEncode(text)
                    || Arrays.compareUnsigned(least, greatest) > 0) {
                return true;
            }
            byte[] bytes = text.getBytes(StandardCharsets.US_ASCII);
            return admits(
                    operator,
                    Arrays.compareUnsigned(least, bytes),
                    Arrays.compareUnsigned(greatest, bytes));
        }
    }

    /** Numbers, or dates and times in the units of their literals. */
    record Numbers(LogicalType type, BigDecimal least, BigDecimal greatest) implements ValueBounds {
        /** More than rounding either side of a comparison to FLOAT moves it. */
        private static final int MARGIN_ULPS = 4;

        public Numbers scaledByPowerOfTen(int power) {
            return new Numbers(
                    type, least.scaleByPowerOfTen(power), greatest.scaleByPowerOfTen(power));
        }

        public Numbers widenedBy(BigDecimal margin) {
            return new Numbers(type, least.subtract(margin), greatest.add(margin));
        }

        public boolean isWithin(long lowest, long highest) {
            return least.compareTo(BigDecimal.valueOf(lowest)) >= 0
                    && greatest.compareTo(BigDecimal.valueOf(highest)) <= 0;
        }

        @Override
        public boolean mayCompare(String operator, Literal literal) {
            boolean comparable =
                    type.is(LogicalTypeFamily.NUMERIC)
                            ? literal.type().is(LogicalTypeFamily.NUMERIC)
                            : literal.type().is(type.getTypeRoot());
            BigDecimal value = comparable ? number(literal) : null;
            if (value == null) {
                return true;
            }
            boolean floating = type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC);
            // Statistics leave NaN out. It is unequal to all, and Flink puts it above any decimal.
            if (floating && operator.startsWith(">") && literal.type() instanceof DecimalType) {
                return true;
            }
            Numbers range = this;
            if (floating || literal.type().is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
                float margin = MARGIN_ULPS * Math.ulp(value.floatValue());
                if (!Float.isFinite(margin)) {
                    return true;
                }
                // Widened ends are never both equal to the literal, so <> always may be true.
                range = widenedBy(new BigDecimal(margin));
            }
            return admits(operator, range.least.compareTo(value), range.greatest.compareTo(value));
        }

        private static @Nullable BigDecimal number(Literal literal) {
            if (literal.value() instanceof Long integer) {
                return BigDecimal.valueOf(integer);
            }
            if (literal.value() instanceof BigInteger unscaled) {
                return new BigDecimal(
                        unscaled,
                        literal.type() instanceof DecimalType decimal ? decimal.getScale() : 0);
            }
            return literal.value() instanceof Double floating && Double.isFinite(floating)
                    ? new BigDecimal(floating)
                    : null;
        }
    }
}
