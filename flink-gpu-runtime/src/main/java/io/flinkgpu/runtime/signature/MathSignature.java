package io.flinkgpu.runtime.signature;

import static io.flinkgpu.runtime.signature.ArgumentTests.NUMBER;
import static io.flinkgpu.runtime.signature.ArgumentTests.are;
import static io.flinkgpu.runtime.signature.ArgumentTests.atLeast;
import static io.flinkgpu.runtime.signature.ArgumentTests.literalBetween;
import static io.flinkgpu.runtime.signature.ArgumentTests.ofRoot;
import static io.flinkgpu.runtime.signature.ArgumentTests.ofType;
import static io.flinkgpu.runtime.signature.DeclineReasons.LONG_FLOAT;
import static io.flinkgpu.runtime.signature.DeclineReasons.OVERFLOW;

import io.flinkgpu.runtime.expression.Expression;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Lists the mathematical functions that have a GPU kernel. Logarithms, exponentials and
 * trigonometry have none, because CUDA and Java differ in their last bits.
 */
@Internal
public enum MathSignature implements Signature {
    SIGN(
            Form.of(
                            "SIGN",
                            "an INT, BIGINT, DOUBLE or decimal",
                            are(ofRoot(
                                            LogicalTypeRoot.INTEGER,
                                            LogicalTypeRoot.BIGINT,
                                            LogicalTypeRoot.DOUBLE,
                                            LogicalTypeRoot.DECIMAL))
                                    .and(MathSignature::keepsKind))
                    .declining(OVERFLOW)),
    FLOOR(Form.of("FLOOR", "a number", are(NUMBER).and(MathSignature::keepsKind))),
    CEILING(Form.of("CEIL", "a number", are(NUMBER).and(MathSignature::keepsKind))),
    ROUND(rounding("ROUND").declining(OVERFLOW, LONG_FLOAT, "a FLOAT with over 7 such digits")),
    TRUNCATE(rounding("TRUNCATE").declining(LONG_FLOAT)),
    POWER(
            Form.of(
                            "POWER",
                            "a number and the literal 0.5, 1 or 2",
                            are(
                                    NUMBER,
                                    exponent -> List.of(0.5, 1.0, 2.0).contains(valueOf(exponent))))
                    .declining("a decimal of over 18 digits that a double does not hold exactly")),
    DEGREES(Form.of("DEGREES", "a number", are(NUMBER))),
    RADIANS(Form.of("RADIANS", "a number", are(NUMBER)));

    static final int MAX_FLOAT_PLACES = 10;

    private final Form form;

    MathSignature(Form form) {
        this.form = form;
    }

    @Override
    public Form form() {
        return form;
    }

    private static boolean keepsKind(Expression.Call call) {
        return Types.sameRoot(Types.ofArgument(call, 0), call.type());
    }

    private static Form rounding(String function) {
        return Form.of(
                        function,
                        "a number and literal places: -18 to 38 for an exact number, 0 to 10 for a float",
                        atLeast(
                                        1,
                                        ofType(Types::isExact),
                                        literalBetween(-18, DecimalType.MAX_PRECISION))
                                .or(
                                        atLeast(
                                                1,
                                                ofType(Types::isFloat),
                                                literalBetween(0, MAX_FLOAT_PLACES)))
                                .and(MathSignature::keepsKind)
                                .and(MathSignature::hasRoundedScale))
                // Flink rounds a float as a decimal, which NaN and the infinities cannot become.
                .failingUnless(call -> Types.isExact(call.type()));
    }

    /** Flink's value has this scale whatever its declared type. */
    private static boolean hasRoundedScale(Expression.Call call) {
        return Types.scale(call.type())
                == Math.min(
                        Types.scale(Types.ofArgument(call, 0)),
                        Math.max(ArgumentTests.integer(call, 1, 0), 0));
    }

    /** A numeric literal, or NaN for anything else. */
    public static double valueOf(Expression argument) {
        if (argument instanceof Expression.Literal literal
                && literal.value() instanceof Number number) {
            return number instanceof BigInteger unscaled
                    ? new BigDecimal(unscaled, Types.scale(literal.type())).doubleValue()
                    : number.doubleValue();
        }
        return Double.NaN;
    }
}
