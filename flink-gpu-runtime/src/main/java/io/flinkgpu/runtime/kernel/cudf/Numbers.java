package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.UnaryOp;
import java.math.BigInteger;
import java.util.function.UnaryOperator;

/**
 * Numbers of one cuDF type, with Java's operators. The kernel sees to it that nothing overflows in
 * a row that counts.
 */
record Numbers(Frame frame, Value value, DType type) {
    static Numbers ints(Frame frame, Value value) {
        return of(frame, value, DType.INT32);
    }

    static Numbers longs(Frame frame, Value value) {
        return of(frame, value, DType.INT64);
    }

    static Numbers doubles(Frame frame, Value value) {
        return of(frame, value, DType.FLOAT64);
    }

    static Numbers of(Frame frame, Value value, DType type) {
        return new Numbers(
                frame, value.isConstant() ? value : Value.of(frame.column(value, type)), type);
    }

    Numbers as(DType other) {
        return of(frame, Value.of(column()), other);
    }

    ColumnView column() {
        return frame.column(value, type);
    }

    /** The same numbers, for work whose temporaries belong to another frame. */
    Numbers in(Frame other) {
        return new Numbers(other, value, type);
    }

    /** Other numbers of this type. */
    Numbers like(Value other) {
        return of(frame, other, type);
    }

    Numbers constant(Number constant) {
        return like(Value.constant(constant));
    }

    /** Computes from these numbers, and frees the temporaries at once. */
    Numbers briefly(UnaryOperator<Numbers> formula) {
        return like(frame.briefly(inner -> formula.apply(in(inner)).value));
    }

    private Numbers apply(BinaryOp operator, Numbers other) {
        return like(frame.apply(operator, value, other.value, type));
    }

    Numbers plus(Numbers other) {
        return apply(BinaryOp.ADD, other);
    }

    Numbers plus(Number other) {
        return plus(constant(other));
    }

    Numbers minus(Numbers other) {
        return apply(BinaryOp.SUB, other);
    }

    Numbers minus(Number other) {
        return minus(constant(other));
    }

    Numbers times(Numbers other) {
        return apply(BinaryOp.MUL, other);
    }

    Numbers times(Number other) {
        return times(constant(other));
    }

    Numbers over(Numbers divisor) {
        return apply(BinaryOp.DIV, divisor);
    }

    Numbers over(Number divisor) {
        return over(constant(divisor));
    }

    Numbers remainder(Number divisor) {
        return apply(BinaryOp.MOD, constant(divisor));
    }

    Numbers masked(Number mask) {
        return apply(BinaryOp.BITWISE_AND, constant(mask));
    }

    /** Keeps the sign. */
    Numbers shiftedRight(Numbers bits) {
        return apply(BinaryOp.SHIFT_RIGHT, bits);
    }

    Numbers floorMod(long divisor) {
        return briefly(number -> number.remainder(divisor).plus(divisor).remainder(divisor));
    }

    /** Rounds down to a multiple. */
    Numbers floorTo(long step) {
        return minus(floorMod(step));
    }

    Numbers unary(UnaryOp operator) {
        return like(frame.own(column().unaryOp(operator)));
    }

    private Value compare(BinaryOp operator, Numbers other) {
        return frame.compare(operator, value, other.value, type);
    }

    Value isBelow(Numbers other) {
        return compare(BinaryOp.LESS, other);
    }

    Value isBelow(Number other) {
        return isBelow(constant(other));
    }

    Value isAbove(Numbers other) {
        return compare(BinaryOp.GREATER, other);
    }

    Value isAbove(Number other) {
        return isAbove(constant(other));
    }

    Value is(Numbers other) {
        return compare(BinaryOp.EQUAL, other);
    }

    Value is(Number other) {
        return is(constant(other));
    }

    Value isOutside(Number least, Number greatest) {
        return frame.or(isBelow(least), isAbove(greatest));
    }

    /** These numbers, but the others where the condition is TRUE. */
    Numbers except(Value condition, Numbers others) {
        return like(frame.choose(condition, others.value, value, type));
    }

    Numbers except(Value condition, Number other) {
        return except(condition, constant(other));
    }

    /** NULL unless the condition is TRUE. */
    Numbers onlyIf(Value condition) {
        return like(frame.onlyIf(condition, value, type));
    }

    Numbers atLeast(Number least) {
        return except(isBelow(least), least);
    }

    /** The greatest absolute value of integers, in all rows. */
    long magnitude() {
        return frame.work().magnitude(column()).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    }

    /** Integers in decimal digits. */
    Text digits() {
        return new Text(frame, frame.work().cast(column(), DType.STRING));
    }
}
