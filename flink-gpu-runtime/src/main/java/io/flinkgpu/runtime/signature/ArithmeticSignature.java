package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.INTEGER;
import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.ofRoot;
import static io.flinkgpu.runtime.signature.DeclineReasons.OVERFLOW;
import static io.flinkgpu.runtime.signature.DeclineReasons.ZERO_DIVISOR;

import io.flinkgpu.runtime.expression.Expression;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Lists the arithmetic on numbers and intervals that has a GPU kernel. */
@Internal
public enum ArithmeticSignature implements Signature {
    ADD(
            Form.of(
                            "+",
                            "two numbers, or two intervals",
                            call -> isBinary(call) || isOfIntervals(call, 2))
                    .declining(OVERFLOW)),
    SUBTRACT(
            Form.of(
                            "-",
                            "two numbers, or two intervals",
                            call -> isBinary(call) || isOfIntervals(call, 2))
                    .declining(OVERFLOW)),
    MULTIPLY(
            Form.of(
                            "*",
                            "two numbers, or an interval and an integer",
                            call -> isBinary(call) || isScaledInterval(call))
                    .declining(OVERFLOW)),
    DIVIDE(
            Form.of("/", "two numbers", ArithmeticSignature::isBinary)
                    .alsoNamed("/INT")
                    .declining(ZERO_DIVISOR, OVERFLOW)
                    .failingUnless(ArithmeticSignature::dividesSafely)),
    REMAINDER(
            Form.of(
                            "MOD",
                            "two exact numbers, or two floats of one type",
                            ArithmeticSignature::isRemainder)
                    .declining(ZERO_DIVISOR, OVERFLOW)
                    // A decimal's quotient may need more digits than Flink allows it.
                    .failingUnless(call -> !Types.isDecimal(call.type()) && dividesSafely(call))),
    NEGATE(Form.of("-", "one number or interval", call -> isUnary(call) || isOfIntervals(call, 1))),
    ABSOLUTE(Form.of("ABS", "one number", ArithmeticSignature::isUnary));

    private final Form form;

    ArithmeticSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }

    private static boolean isBinary(Expression.Call call) {
        LogicalType result = call.type();
        return (Types.isInteger(result) && Types.takes(call, 2, Types::isInteger))
                || (Types.isDecimal(result) && Types.takes(call, 2, Types::isExact))
                || (Types.isFloat(result) && Types.takes(call, 2, Types::isNumber));
    }

    private static boolean isRemainder(Expression.Call call) {
        return Types.isFloat(call.type())
                ? Types.takes(call, 2, type -> Types.sameRoot(type, call.type()))
                : isBinary(call);
    }

    private static boolean isUnary(Expression.Call call) {
        LogicalType result = call.type();
        return Types.isNumber(result)
                && Types.takes(call, 1, type -> type.copy(true).equals(result.copy(true)));
    }

    private static boolean isOfIntervals(Expression.Call call, int count) {
        return Types.isInterval(call.type())
                && Types.takes(call, count, type -> Types.sameRoot(type, call.type()));
    }

    private static boolean isScaledInterval(Expression.Call call) {
        Predicate<Expression> interval = ofRoot(call.type().getTypeRoot());
        return Types.isInterval(call.type())
                && are(interval, INTEGER).or(are(INTEGER, interval)).test(call);
    }

    /** Floats give NaN or an infinity for a zero divisor. */
    private static boolean dividesSafely(Expression.Call call) {
        return Types.isFloat(call.type())
                || Math.abs(MathSignature.valueOf(call.arguments().get(1))) > 0;
    }
}
