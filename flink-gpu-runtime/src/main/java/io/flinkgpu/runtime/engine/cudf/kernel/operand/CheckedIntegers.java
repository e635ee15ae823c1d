package io.flinkgpu.runtime.engine.cudf.kernel.operand;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.UnaryOp;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.DeclinedException;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import java.math.BigInteger;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.IntSupplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;

/**
 * Integer arithmetic on the GPU that never overflows, on which decimals and timestamps are built.
 * An operation runs in 64 bits if the operands' bounds allow, as they stand or once measured, else
 * in 128, and declines the rows past that. No operand is a NULL constant.
 */
@Internal
public final class CheckedIntegers {
    private static final int WIDE_BITS = 128;

    /** So far below 2^127 that the rounding of doubles cannot hide an overflow. */
    private static final double MOST_WIDE = 1.7e38;

    private final CallFrame frame;

    public CheckedIntegers(CallFrame frame) {
        this.frame = frame;
    }

    /** The type that holds all of these as they stand. */
    public static DType commonType(List<Value> values) {
        return values.stream().anyMatch(Value::isWide) ? Workspace.INT128 : DType.INT64;
    }

    public static Value powerOfTen(int exponent) {
        return Value.constant(BigInteger.TEN.pow(exponent));
    }

    public Value add(Value left, Value right) {
        return grow(BinaryOp.ADD, BigInteger::add, BigInteger::add, left, right);
    }

    public Value subtract(Value left, Value right) {
        return grow(BinaryOp.SUB, BigInteger::subtract, BigInteger::add, left, right);
    }

    public Value multiply(Value left, Value right) {
        return grow(BinaryOp.MUL, BigInteger::multiply, BigInteger::multiply, left, right);
    }

    /** Rounds toward zero. The divisor is never zero. */
    public Value quotient(Value dividend, Value divisor) {
        Value quotient =
                compute(BinaryOp.DIV, BigInteger::divide, BigInteger::max, dividend, divisor);
        return quotient.bounded(
                divisor.isConstant() ? dividend.bound().divide(divisor.bound()) : dividend.bound());
    }

    /** Has the dividend's sign. The divisor is never zero. */
    public Value remainder(Value dividend, Value divisor) {
        return compute(BinaryOp.MOD, BigInteger::remainder, BigInteger::max, dividend, divisor)
                .bounded(dividend.bound().min(divisor.bound()));
    }

    /** Rounds down. The divisor is positive. */
    public Value floorQuotient(Value dividend, Value divisor) {
        Value quotient = quotient(dividend, divisor);
        if (!frame.any(compare(BinaryOp.LESS, dividend, Value.constant(0)))) {
            return quotient;
        }
        Value roundedUp = compare(BinaryOp.LESS, remainder(dividend, divisor), Value.constant(0));
        return subtract(
                quotient,
                frame.ifElse(roundedUp, Value.constant(1), Value.constant(0), DType.INT64)
                        .bounded(BigInteger.ONE));
    }

    /**
     * Rounds halves away from zero: twice the remainder holds the divisor once, with the right
     * sign, or not at all.
     */
    public Value roundedQuotient(Value dividend, Value divisor) {
        Value remainder = remainder(dividend, divisor);
        Value carry = quotient(add(remainder, remainder), divisor).bounded(BigInteger.ONE);
        return add(quotient(dividend, divisor), carry);
    }

    /** Changes the scale of unscaled decimals, rounding halves away from zero. */
    public Value rescale(Value unscaled, int from, int to) {
        if (from == to) {
            return unscaled;
        }
        return from < to
                ? multiply(unscaled, powerOfTen(to - from))
                : roundedQuotient(unscaled, powerOfTen(from - to));
    }

    /** Brings unscaled decimals to a type. Declines where Flink's value overflows. */
    public Value toDecimal(Value unscaled, int scale, DecimalType type) {
        Value rescaled = rescale(unscaled, scale, type.getScale());
        declineUnlessBelow(
                rescaled, BigInteger.TEN.pow(type.getPrecision()), "a value overflows " + type);
        return rescaled;
    }

    public Value compare(BinaryOp operator, Value left, Value right) {
        return frame.compare(
                operator,
                representable(left),
                representable(right),
                commonType(List.of(left, right)));
    }

    /** Declines if an absolute value reaches the limit. */
    public void declineUnlessBelow(Value value, BigInteger limit, String reason) {
        if (value.bound().compareTo(limit) >= 0) {
            value.measure(frame.work());
        }
        if (value.bound().compareTo(limit) >= 0) {
            Value above = compare(BinaryOp.GREATER_EQUAL, value, Value.constant(limit));
            Value below = compare(BinaryOp.LESS_EQUAL, value, Value.constant(limit.negate()));
            frame.declineIf(frame.or(above, below), reason);
        }
    }

    /**
     * Declines where Flink would divide by zero.
     *
     * @return the divisor, with 1 for the zeros that Flink skips
     */
    public Value safeDivisor(Value dividend, Value divisor) {
        Value zero =
                divisor.isConstant()
                        ? Value.constant(divisor.integer().signum() == 0)
                        : frame.compare(
                                BinaryOp.EQUAL,
                                divisor,
                                Value.constant(0),
                                divisor.column().getType());
        if (!frame.any(zero)) {
            return divisor;
        }
        frame.declineIf(frame.and(zero, frame.isPresent(dividend)), "a divisor is zero");
        return frame.ifElse(zero, Value.constant(1), divisor, commonType(List.of(divisor)))
                .bounded(divisor.bound().max(BigInteger.ONE));
    }

    private Value grow(
            BinaryOp operator,
            BinaryOperator<BigInteger> onHost,
            BinaryOperator<BigInteger> resultBound,
            Value left,
            Value right) {
        return compute(operator, onHost, resultBound, left, right)
                .bounded(resultBound.apply(left.bound(), right.bound()));
    }

    /**
     * {@code resultBound} gives, from the operands' bounds, one that the result does not exceed.
     */
    private Value compute(
            BinaryOp operator,
            BinaryOperator<BigInteger> onHost,
            BinaryOperator<BigInteger> resultBound,
            Value left,
            Value right) {
        if (left.isConstant() && right.isConstant()) {
            return representable(Value.constant(onHost.apply(left.integer(), right.integer())));
        }
        IntSupplier bits =
                () ->
                        resultBound
                                .apply(left.bound(), right.bound())
                                .max(left.bound())
                                .max(right.bound())
                                .bitLength();
        for (Value loosestFirst :
                left.bound().compareTo(right.bound()) >= 0
                        ? List.of(left, right)
                        : List.of(right, left)) {
            if (bits.getAsInt() >= Long.SIZE) {
                loosestFirst.measure(frame.work());
            }
        }
        if (bits.getAsInt() >= WIDE_BITS) {
            Numbers first = Numbers.doubles(frame, representable(left)).unary(UnaryOp.ABS);
            Numbers second = Numbers.doubles(frame, representable(right)).unary(UnaryOp.ABS);
            frame.declineIf(
                    (operator == BinaryOp.MUL ? first.times(second) : first.plus(second))
                            .isAbove(MOST_WIDE),
                    "a value might not fit in 128 bits");
        }
        return frame.apply(
                operator,
                left,
                right,
                bits.getAsInt() < Long.SIZE ? DType.INT64 : Workspace.INT128);
    }

    private static Value representable(Value value) {
        if (value.isConstant() && value.bound().bitLength() >= WIDE_BITS) {
            throw new DeclinedException("a constant does not fit in 128 bits");
        }
        return value;
    }

    /** Keeps as many low bits of integers as the type has. */
    public static Value wrap(CallFrame frame, Value integers, DType type) {
        if (integers.isConstant()) {
            int dropped = Long.SIZE - type.getSizeInBytes() * Byte.SIZE;
            return Value.constant((integers.integer().longValue() << dropped) >> dropped);
        }
        return Value.of(frame.column(integers, type)).bounded(integers.bound());
    }
}
