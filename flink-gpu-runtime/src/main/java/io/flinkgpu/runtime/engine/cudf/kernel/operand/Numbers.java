package io.flinkgpu.runtime.engine.cudf.kernel.operand;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.UnaryOp;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import java.math.BigInteger;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;

/**
 * A kernel's column or constant of one numeric cuDF type, with Java's operators as methods. Nothing
 * here checks for overflow, so the kernel has to rule it out in every row whose result is used.
 */
@Internal
public record Numbers(CallFrame frame, Value value, DType type) {
    public static Numbers ints(CallFrame frame, Value value) {
        return of(frame, value, DType.INT32);
    }

    public static Numbers longs(CallFrame frame, Value value) {
        return of(frame, value, DType.INT64);
    }

    public static Numbers doubles(CallFrame frame, Value value) {
        return of(frame, value, DType.FLOAT64);
    }

    public static Numbers of(CallFrame frame, Value value, DType type) {
        return new Numbers(
                frame, value.isConstant() ? value : Value.of(frame.column(value, type)), type);
    }

    public Numbers as(DType other) {
        return of(frame, Value.of(column()), other);
    }

    public ColumnView column() {
        return frame.column(value, type);
    }

    /** The same numbers, for work whose temporaries belong to another frame. */
    Numbers in(CallFrame other) {
        return new Numbers(other, value, type);
    }

    /** Other numbers of this type. */
    public Numbers withValue(Value other) {
        return of(frame, other, type);
    }

    public Numbers constant(Number constant) {
        return withValue(Value.constant(constant));
    }

    /** Computes from these numbers, and frees the temporaries at once. */
    public Numbers scoped(UnaryOperator<Numbers> formula) {
        return withValue(frame.scoped(inner -> formula.apply(in(inner)).value));
    }

    private Numbers apply(BinaryOp operator, Numbers other) {
        return withValue(frame.apply(operator, value, other.value, type));
    }

    public Numbers plus(Numbers other) {
        return apply(BinaryOp.ADD, other);
    }

    public Numbers plus(Number other) {
        return plus(constant(other));
    }

    public Numbers minus(Numbers other) {
        return apply(BinaryOp.SUB, other);
    }

    public Numbers minus(Number other) {
        return minus(constant(other));
    }

    public Numbers times(Numbers other) {
        return apply(BinaryOp.MUL, other);
    }

    public Numbers times(Number other) {
        return times(constant(other));
    }

    public Numbers dividedBy(Numbers divisor) {
        return apply(BinaryOp.DIV, divisor);
    }

    public Numbers dividedBy(Number divisor) {
        return dividedBy(constant(divisor));
    }

    public Numbers remainder(Number divisor) {
        return apply(BinaryOp.MOD, constant(divisor));
    }

    public Numbers floorMod(long divisor) {
        return scoped(number -> number.remainder(divisor).plus(divisor).remainder(divisor));
    }

    /** Rounds down to a multiple. */
    public Numbers floorTo(long step) {
        return minus(floorMod(step));
    }

    public Numbers unary(UnaryOp operator) {
        return withValue(frame.own(column().unaryOp(operator)));
    }

    private Value compare(BinaryOp operator, Numbers other) {
        return frame.compare(operator, value, other.value, type);
    }

    public Value isBelow(Numbers other) {
        return compare(BinaryOp.LESS, other);
    }

    public Value isBelow(Number other) {
        return isBelow(constant(other));
    }

    public Value isAbove(Numbers other) {
        return compare(BinaryOp.GREATER, other);
    }

    public Value isAbove(Number other) {
        return isAbove(constant(other));
    }

    public Value is(Numbers other) {
        return compare(BinaryOp.EQUAL, other);
    }

    public Value is(Number other) {
        return is(constant(other));
    }

    public Value isOutside(Number least, Number greatest) {
        return frame.or(isBelow(least), isAbove(greatest));
    }

    /** These numbers, but the others where the condition is TRUE. */
    public Numbers replaceWhere(Value condition, Numbers others) {
        return withValue(frame.ifElse(condition, others.value, value, type));
    }

    public Numbers replaceWhere(Value condition, Number other) {
        return replaceWhere(condition, constant(other));
    }

    /** NULL unless the condition is TRUE. */
    public Numbers onlyIf(Value condition) {
        return withValue(frame.onlyIf(condition, value, type));
    }

    public Numbers atLeast(Number least) {
        return replaceWhere(isBelow(least), least);
    }

    /** The greatest absolute value of integers, in all rows. */
    public long magnitude() {
        return frame.work().magnitude(column()).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    }

    /** Integers in decimal digits. */
    public Text digits() {
        return new Text(frame, frame.work().cast(column(), DType.STRING));
    }
}
