package io.flinkgpu.runtime.engine.cudf.kernel;

import ai.rapids.cudf.DType;
import ai.rapids.cudf.UnaryOp;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.kernel.cast.CastKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.CheckedIntegers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.FloatRounding;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.signature.MathSignature;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.Types;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;

/** The GPU kernels for mathematical functions, such as ABS and ROUND. */
final class MathKernels {
    /** A float holds every integer up to this. */
    private static final int EXACT_IN_FLOAT = 1 << 24;

    static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    Kernel.strict(MathSignature.SIGN, MathKernels::sign),
                    Kernel.strict(MathSignature.FLOOR, frame -> toWhole(frame, UnaryOp.FLOOR)),
                    Kernel.strict(MathSignature.CEILING, frame -> toWhole(frame, UnaryOp.CEIL)),
                    Kernel.strict(MathSignature.ROUND, frame -> round(frame, true)),
                    Kernel.strict(MathSignature.TRUNCATE, frame -> round(frame, false)),
                    Kernel.strict(MathSignature.POWER, MathKernels::power),
                    Kernel.strict(
                            MathSignature.DEGREES,
                            frame -> asDouble(frame).times(Math.toDegrees(1)).value()),
                    Kernel.strict(
                            MathSignature.RADIANS,
                            frame -> asDouble(frame).times(Math.toRadians(1)).value()));

    private MathKernels() {}

    private static Numbers asDouble(CallFrame frame) {
        return Numbers.doubles(
                frame,
                CastKernels.convert(frame, frame.argument(0), frame.type(0), new DoubleType()));
    }

    /** Zeros and NaN stay as they are. */
    private static Value sign(CallFrame frame) {
        Value value = frame.argument(0);
        if (frame.resultType() instanceof DecimalType decimal) {
            Numbers signs =
                    sign(Numbers.of(frame, value, CheckedIntegers.commonType(List.of(value))));
            return new CheckedIntegers(frame)
                    .toDecimal(signs.value().bounded(BigInteger.ONE), 0, decimal);
        }
        return sign(Numbers.of(frame, value, CudfTypes.of(frame.resultType()))).value();
    }

    private static Numbers sign(Numbers numbers) {
        return numbers.replaceWhere(numbers.isAbove(0), 1).replaceWhere(numbers.isBelow(0), -1);
    }

    private static Value toWhole(CallFrame frame, UnaryOp direction) {
        Value value = frame.argument(0);
        if (Types.isFloat(frame.resultType())) {
            return Numbers.of(frame, value, CudfTypes.of(frame.resultType()))
                    .unary(direction)
                    .value();
        }
        int scale = Types.scale(frame.type(0));
        if (scale == 0) {
            return value;
        }
        CheckedIntegers integers = new CheckedIntegers(frame);
        Value unit = CheckedIntegers.powerOfTen(scale);
        return integers.floorQuotient(
                direction == UnaryOp.FLOOR
                        ? value
                        : integers.add(value, integers.subtract(unit, Value.constant(1))),
                unit);
    }

    private static Value round(CallFrame frame, boolean toNearest) {
        int places = frame.integerLiteral(1, 0);
        LogicalType result = frame.resultType();
        if (Types.isFloat(result)) {
            return roundFloat(frame, places, toNearest);
        }
        int scale = Types.scale(frame.type(0));
        if (places >= scale) {
            return frame.argument(0);
        }
        CheckedIntegers integers = new CheckedIntegers(frame);
        Value unit = CheckedIntegers.powerOfTen(scale - places);
        Value units =
                toNearest
                        ? integers.roundedQuotient(frame.argument(0), unit)
                        : integers.quotient(frame.argument(0), unit);
        return result instanceof DecimalType decimal
                ? integers.toDecimal(units, places, decimal)
                : CheckedIntegers.wrap(frame, integers.multiply(units, unit), CudfTypes.of(result));
    }

    private static Value roundFloat(CallFrame frame, int places, boolean toNearest) {
        FloatRounding digits = new FloatRounding(frame, places);
        Numbers unscaled = toNearest ? digits.rounded() : digits.truncated();
        DType type = CudfTypes.of(frame.resultType());
        if (toNearest && type.equals(DType.FLOAT32)) {
            frame.declineIf(
                    unscaled.isOutside(-EXACT_IN_FLOAT, EXACT_IN_FLOAT),
                    "a result might be rounded twice");
        }
        return digits.rescaled(unscaled).as(type).value();
    }

    /**
     * {@link Math#pow} gives these three exactly. Its root of -0.0 and of minus infinity is
     * positive.
     */
    private static Value power(CallFrame frame) {
        Numbers base = asDouble(frame);
        double exponent = MathSignature.valueOf(frame.call().arguments().get(1));
        if (exponent < 1) {
            return base.plus(0.0)
                    .unary(UnaryOp.SQRT)
                    .replaceWhere(base.is(Double.NEGATIVE_INFINITY), Double.POSITIVE_INFINITY)
                    .value();
        }
        return (exponent > 1 ? base.times(base) : base).value();
    }
}
