package io.flinkgpu.runtime.engine.cudf.kernel.cast;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.DeclinedException;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.CheckedIntegers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Timestamps;
import io.flinkgpu.runtime.signature.CastSignature;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.DecimalDataUtils;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * The GPU kernels for casts between numbers, booleans, dates and timestamps. Other kernels call
 * them for their implicit casts.
 */
@Internal
public final class CastKernels {
    private static final Value NANOSECONDS_PER_DAY = Value.constant(TimeUnit.DAYS.toNanos(1));
    private static final int NANOSECOND_DIGITS = 9;

    /** A double holds every integer up to this, and every power of ten up to the 22nd. */
    private static final BigInteger EXACT_IN_DOUBLE = BigInteger.ONE.shiftLeft(53);

    private static final int MAX_EXACT_POWER_OF_TEN = 22;

    /** Never sees a NULL constant. */
    private interface Conversion {
        Value apply(CallFrame frame, Value value, LogicalType from, LogicalType to);
    }

    private static final Map<CastSignature, Conversion> CONVERSIONS =
            Map.of(
                    CastSignature.RELABEL,
                    (frame, value, from, to) -> value,
                    CastSignature.NESTED,
                    NestedCasts::convert,
                    CastSignature.EXACT_TO_EXACT,
                    CastKernels::exactToExact,
                    CastSignature.NUMBER_TO_FLOAT,
                    CastKernels::numberToFloat,
                    CastSignature.FLOAT_TO_INTEGER,
                    CastKernels::floatToInteger,
                    CastSignature.BOOLEAN_TO_NUMBER,
                    (frame, value, from, to) -> booleanToNumber(frame, value, to),
                    CastSignature.NUMBER_TO_BOOLEAN,
                    (frame, value, from, to) -> numberToBoolean(frame, value, from),
                    CastSignature.DATE_TO_TIMESTAMP,
                    (frame, value, from, to) ->
                            new CheckedIntegers(frame).multiply(value, NANOSECONDS_PER_DAY),
                    CastSignature.TIMESTAMP_TO_DATE,
                    (frame, value, from, to) -> timestampToDate(frame, value),
                    CastSignature.TRUNCATE_TIMESTAMP,
                    (frame, value, from, to) ->
                            truncate(frame, value, LogicalTypeChecks.getPrecision(to)));

    public static final Map<Signature, Kernel> KERNELS =
            CONVERSIONS.keySet().stream()
                    .collect(Collectors.toUnmodifiableMap(cast -> cast, cast -> CastKernels::cast));

    private CastKernels() {}

    private static Value cast(CallFrame frame) {
        return convert(frame, frame.argument(0), frame.type(0), frame.resultType());
    }

    /** The types have a {@link CastSignature}. */
    public static Value convert(CallFrame frame, Value value, LogicalType from, LogicalType to) {
        if (value.isNull()) {
            return value;
        }
        return requireNonNull(CONVERSIONS.get(CastSignature.find(from, to).orElseThrow()))
                .apply(frame, value, from, to);
    }

    private static Value exactToExact(
            CallFrame frame, Value value, LogicalType from, LogicalType to) {
        CheckedIntegers integers = new CheckedIntegers(frame);
        int scale = Types.scale(from);
        if (to instanceof DecimalType decimal) {
            // A decimal is held in 64 or 128 bits.
            return integers.toDecimal(
                    Types.isInteger(from) ? CheckedIntegers.wrap(frame, value, DType.INT64) : value,
                    scale,
                    decimal);
        }
        return CheckedIntegers.wrap(
                frame,
                scale == 0 ? value : integers.quotient(value, CheckedIntegers.powerOfTen(scale)),
                CudfTypes.of(to));
    }

    private static Value numberToFloat(
            CallFrame frame, Value value, LogicalType from, LogicalType to) {
        Value number =
                from instanceof DecimalType decimal
                        ? decimalToDouble(frame, value, decimal)
                        : value;
        if (!number.isConstant()) {
            return Value.of(frame.column(number, CudfTypes.of(to)));
        }
        Number constant = (Number) number.constant();
        return to.is(LogicalTypeRoot.FLOAT)
                ? Value.constant(constant.floatValue())
                : Value.constant(constant.doubleValue());
    }

    /**
     * Flink divides a compact decimal's unscaled value as a double, and rounds a long one
     * correctly, which is the same while both operands of that division are exact.
     */
    private static Value decimalToDouble(CallFrame frame, Value value, DecimalType type) {
        if (value.isConstant()) {
            BigDecimal number = new BigDecimal(value.integer(), type.getScale());
            DecimalData decimal =
                    DecimalData.fromBigDecimal(number, type.getPrecision(), type.getScale());
            if (decimal == null) {
                throw new DeclinedException("a constant overflows " + type);
            }
            return Value.constant(DecimalDataUtils.doubleValue(decimal));
        }
        if (!DecimalData.isCompact(type.getPrecision())) {
            if (type.getScale() > MAX_EXACT_POWER_OF_TEN) {
                throw new DeclinedException("a double cannot hold the scale of " + type);
            }
            new CheckedIntegers(frame)
                    .declineUnlessBelow(
                            value, EXACT_IN_DOUBLE, "a decimal has more digits than a double");
        }
        Value power = Value.constant(BigInteger.TEN.pow(type.getScale()).doubleValue());
        return frame.apply(
                BinaryOp.DIV,
                CheckedIntegers.wrap(frame, value, DType.INT64),
                power,
                DType.FLOAT64);
    }

    /**
     * Java saturates at INT or BIGINT, as the GPU does, makes NaN zero, and wraps from INT to
     * narrower types.
     */
    private static Value floatToInteger(
            CallFrame frame, Value value, LogicalType from, LogicalType to) {
        Workspace work = frame.work();
        ColumnView floats = frame.column(value, CudfTypes.of(from));
        ColumnView saturated =
                work.cast(floats, to.is(LogicalTypeRoot.BIGINT) ? DType.INT64 : DType.INT32);
        return CheckedIntegers.wrap(
                frame,
                Value.of(work.replace(saturated, work.own(floats.isNan()), 0)),
                CudfTypes.of(to));
    }

    private static Value booleanToNumber(CallFrame frame, Value value, LogicalType to) {
        ColumnView zeroOrOne = frame.work().cast(frame.column(value, DType.BOOL8), DType.INT32);
        return convert(frame, Value.of(zeroOrOne).bounded(BigInteger.ONE), new IntType(), to);
    }

    private static Value numberToBoolean(CallFrame frame, Value value, LogicalType from) {
        DType type =
                Types.isDecimal(from)
                        ? CheckedIntegers.commonType(List.of(value))
                        : CudfTypes.of(from);
        return frame.compare(BinaryOp.NOT_EQUAL, value, Value.constant(0), type);
    }

    /** Before 1970, Flink rounds up. */
    private static Value timestampToDate(CallFrame frame, Value nanoseconds) {
        return Timestamps.truncatedDays(Timestamps.milliseconds(frame, nanoseconds)).value();
    }

    /**
     * Flink leaves a timestamp alone if its nanoseconds, without leading zeros, have no more digits
     * than the precision.
     */
    static Value truncate(CallFrame frame, Value nanoseconds, int precision) {
        declineBefore1970(frame, nanoseconds);
        CheckedIntegers integers = new CheckedIntegers(frame);
        Value fraction =
                integers.remainder(nanoseconds, CheckedIntegers.powerOfTen(NANOSECOND_DIGITS));
        Value excess =
                integers.remainder(
                        fraction, CheckedIntegers.powerOfTen(NANOSECOND_DIGITS - precision));
        Value spared =
                integers.compare(BinaryOp.LESS, fraction, CheckedIntegers.powerOfTen(precision));
        return integers.subtract(
                nanoseconds,
                frame.ifElse(spared, Value.constant(0), excess, DType.INT64)
                        .bounded(excess.bound()));
    }

    private static void declineBefore1970(CallFrame frame, Value nanoseconds) {
        frame.declineIf(
                new CheckedIntegers(frame).compare(BinaryOp.LESS, nanoseconds, Value.constant(0)),
                "a timestamp is before 1970");
    }
}
