package io.flinkgpu.runtime.engine.cudf.kernel;

import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.CheckedIntegers;
import io.flinkgpu.runtime.signature.Types;
import java.math.BigInteger;
import org.apache.flink.table.types.logical.DecimalType;

/**
 * Adds, subtracts, multiplies and divides a call's two arguments on the GPU, with the rounding of
 * Flink's DecimalDataUtils. The arguments are decimals or integers.
 */
final class DecimalArithmetic {
    /**
     * Flink rounds a quotient to 38 digits and then to the result's scale. With k digits before the
     * point, the first rounding can lift it to a half only if the divisor has more than 38 - k
     * digits, so the dividend is at least this.
     */
    private static final BigInteger ROUNDS_TWICE = BigInteger.TEN.pow(37);

    /** BigDecimal's remainder fails if the integer quotient is this large. */
    private static final BigInteger QUOTIENT_LIMIT = BigInteger.TEN.pow(38);

    private final CheckedIntegers integers;
    private final DecimalType result;
    private final Value left;
    private final Value right;
    private final int leftScale;
    private final int rightScale;
    private final int commonScale;

    DecimalArithmetic(CallFrame frame) {
        integers = new CheckedIntegers(frame);
        result = (DecimalType) frame.resultType();
        left = frame.argument(0);
        right = frame.argument(1);
        leftScale = Types.scale(frame.type(0));
        rightScale = Types.scale(frame.type(1));
        commonScale = Math.max(leftScale, rightScale);
    }

    Value add() {
        return integers.toDecimal(
                integers.add(aligned(left, leftScale), aligned(right, rightScale)),
                commonScale,
                result);
    }

    Value subtract() {
        return integers.toDecimal(
                integers.subtract(aligned(left, leftScale), aligned(right, rightScale)),
                commonScale,
                result);
    }

    Value multiply() {
        return integers.toDecimal(integers.multiply(left, right), leftScale + rightScale, result);
    }

    Value divide() {
        int shift = result.getScale() + rightScale - leftScale;
        Value divisor = integers.rescale(integers.safeDivisor(left, right), 0, Math.max(-shift, 0));
        Value dividend = integers.rescale(left, 0, Math.max(shift, 0));
        integers.declineUnlessBelow(dividend, ROUNDS_TWICE, "a quotient might be rounded twice");
        return integers.toDecimal(
                integers.roundedQuotient(dividend, divisor), result.getScale(), result);
    }

    Value remainder() {
        Value divisor = aligned(integers.safeDivisor(left, right), rightScale);
        Value dividend = aligned(left, leftScale);
        integers.declineUnlessBelow(dividend, QUOTIENT_LIMIT, "a quotient might pass 38 digits");
        return integers.toDecimal(integers.remainder(dividend, divisor), commonScale, result);
    }

    private Value aligned(Value unscaled, int scale) {
        return integers.rescale(unscaled, scale, commonScale);
    }
}
