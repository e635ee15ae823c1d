package io.flinkgpu.runtime.engine.cudf.kernel.cast;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.PadSide;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.DeclinedException;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.CheckedIntegers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.DeviceTimeZone;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.FloatRounding;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Timestamps;
import io.flinkgpu.runtime.signature.ConversionSignature;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.Types;
import io.flinkgpu.runtime.signature.pattern.Regex;
import java.math.BigInteger;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * The GPU kernels for explicit casts: to and from text, from floats to decimals, and between time
 * zones.
 */
@Internal
public final class ConversionKernels {
    private static final int MAX_WHOLE_DIGITS = 19;
    private static final int MAX_DOUBLE_DIGITS = 15;
    private static final int MAX_PADDED_LENGTH = 65_535;
    private static final Regex PLAIN_NUMBER = Regex.of("^[+-]?\\d+(\\.\\d+)?\\z");

    public static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    Kernel.strict(
                            ConversionSignature.FLOAT_TO_DECIMAL,
                            ConversionKernels::floatToDecimal),
                    toText(ConversionSignature.TEXT_TO_TEXT, Text::firstArgument),
                    toText(
                            ConversionSignature.EXACT_TO_TEXT,
                            frame -> exactToText(frame, frame.argument(0), frame.type(0))),
                    toText(
                            ConversionSignature.BOOLEAN_TO_TEXT,
                            frame ->
                                    Text.raw(
                                                    frame,
                                                    frame.ifElse(
                                                            frame.argument(0),
                                                            Value.constant("TRUE"),
                                                            Value.constant("FALSE"),
                                                            DType.STRING))
                                            .wherePresent(frame.argument(0))),
                    toText(ConversionSignature.TIME_TO_TEXT, TimeTextKernels::castToText),
                    fromText(ConversionSignature.TEXT_TO_EXACT, ConversionKernels::textToExact),
                    fromText(ConversionSignature.TEXT_TO_DOUBLE, ConversionKernels::textToDouble),
                    fromText(ConversionSignature.TEXT_TO_TIME, TimeTextKernels::castFromText),
                    Kernel.strict(
                            ConversionSignature.TEXT_TO_BOOLEAN, ConversionKernels::textToBoolean),
                    Kernel.strict(ConversionSignature.TEXT_TO_BYTES, frame -> frame.argument(0)),
                    Kernel.strict(
                            ConversionSignature.BYTES_TO_TEXT,
                            frame -> Text.firstArgument(frame).value()),
                    Kernel.strict(ConversionSignature.TO_INSTANT, ConversionKernels::toInstant),
                    Kernel.strict(ConversionSignature.FROM_INSTANT, ConversionKernels::fromInstant),
                    Kernel.strict(
                            ConversionSignature.TO_TIME_OF_DAY, ConversionKernels::toTimeOfDay));

    private ConversionKernels() {}

    private static boolean isTry(CallFrame frame) {
        return frame.call().function().equals("TRY_CAST");
    }

    private static Map.Entry<Signature, Kernel> toText(
            Signature signature, Function<CallFrame, Text> conversion) {
        return Kernel.strict(
                signature, frame -> fit(conversion.apply(frame), frame.resultType()).value());
    }

    private static Map.Entry<Signature, Kernel> fromText(
            Signature signature, Function<Text, Value> conversion) {
        return Kernel.strict(
                signature,
                frame ->
                        conversion.apply(
                                isTry(frame)
                                        ? TimeParser.withoutWords(Text.firstArgument(frame))
                                        : Text.firstArgument(frame)));
    }

    private static Text fit(Text text, LogicalType type) {
        int length = LogicalTypeChecks.getLength(type);
        if (length == VarCharType.MAX_LENGTH) {
            return text;
        }
        if (length == 0
                || (type.is(LogicalTypeRoot.CHAR)
                        && (length > MAX_PADDED_LENGTH
                                || (long) length * text.frame().rowCount()
                                        > Integer.MAX_VALUE / 4))) {
            throw new DeclinedException("the padded text would be too long");
        }
        Text cut = text.slice(0, length);
        return type.is(LogicalTypeRoot.CHAR)
                ? cut.map(column -> column.pad(length, PadSide.RIGHT, " "))
                : cut;
    }

    private static Value floatToDecimal(CallFrame frame) {
        DecimalType type = (DecimalType) frame.resultType();
        return new CheckedIntegers(frame)
                .toDecimal(
                        new FloatRounding(frame, type.getScale()).rounded().as(DType.INT64).value(),
                        type.getScale(),
                        type);
    }

    public static Text exactToText(CallFrame frame, Value value, LogicalType type) {
        if (Types.isInteger(type)) {
            return Numbers.longs(frame, value).digits();
        }
        Workspace work = frame.work();
        ColumnView decimals =
                work.reinterpret(
                        frame.column(value, Workspace.INT128),
                        CudfTypes.decimal128(Types.scale(type)));
        return new Text(frame, work.cast(decimals, DType.STRING));
    }

    private static Text trimmed(Text text) {
        return text.map(column -> column.strip(text.scalar(" ")));
    }

    /**
     * cuDF drops the places beyond a decimal's scale, so it reads one more to round by. Flink
     * counts leading zeros against the precision.
     */
    private static Value textToExact(Text text) {
        CallFrame frame = text.frame();
        LogicalType type = frame.resultType();
        int scale = Types.scale(type);
        int digits =
                Types.isDecimal(type)
                        ? Math.min(LogicalTypeChecks.getPrecision(type) - scale, MAX_WHOLE_DIGITS)
                        : MAX_WHOLE_DIGITS;
        Text number =
                trimmed(text)
                        .requireShape(
                                Regex.of("^[+-]?\\d{1," + digits + "}(\\.\\d{1,18})?\\z"),
                                "a text is not a plain number");
        int places = Types.isDecimal(type) ? scale + 1 : 0;
        Workspace work = frame.work();
        Value unscaled =
                Value.of(work.unscaled(work.cast(number.column(), CudfTypes.decimal128(places))));
        CheckedIntegers integers = new CheckedIntegers(frame);
        if (type instanceof DecimalType decimal) {
            return integers.toDecimal(unscaled, places, decimal);
        }
        DType integer = CudfTypes.of(type);
        integers.declineUnlessBelow(
                unscaled,
                BigInteger.ONE.shiftLeft(integer.getSizeInBytes() * Byte.SIZE - 1),
                "a number is out of range");
        return CheckedIntegers.wrap(frame, unscaled, integer);
    }

    /** The digits and the power of ten are exact, so their quotient is the nearest double. */
    public static Value textToDouble(Text text) {
        CallFrame frame = text.frame();
        Text number = trimmed(text).requireShape(PLAIN_NUMBER, "a text is not a plain number");
        Text digits = number.replace(Map.of(".", "", "-", "", "+", ""));
        frame.declineIf(
                digits.byteCount().isAbove(MAX_DOUBLE_DIGITS), "a number has too many digits");
        Numbers point = number.indexOf(".", 0);
        Numbers places = number.byteCount().minus(point).minus(1).replaceWhere(point.isBelow(0), 0);
        Value unit =
                frame.lookUp(
                        ColumnVector.fromDoubles(
                                DoubleStream.iterate(1, power -> power * 10)
                                        .limit(MAX_DOUBLE_DIGITS + 1)
                                        .toArray()),
                        places.value());
        Numbers size =
                digits.parse(DType.INT64).as(DType.FLOAT64).dividedBy(Numbers.doubles(frame, unit));
        return size.replaceWhere(number.startsWith("-"), size.times(-1)).value();
    }

    private static Value textToBoolean(CallFrame frame) {
        Text word = Text.ascii(frame, frame.argument(0)).map(ColumnView::lower);
        Value yes =
                Stream.of("t", "true", "y", "yes", "1")
                        .map(word::is)
                        .reduce(frame::or)
                        .orElseThrow();
        Value known = Stream.of("f", "false", "n", "no", "0").map(word::is).reduce(yes, frame::or);
        if (!isTry(frame)) {
            frame.declineIf(frame.not(known), "a text is not a boolean");
        }
        return frame.onlyIf(known, yes, DType.BOOL8);
    }

    private static Value toInstant(CallFrame frame) {
        boolean ofDate = Types.isDate(frame.type(0));
        Value local =
                ofDate
                        ? CastKernels.convert(
                                frame, frame.argument(0), frame.type(0), new TimestampType())
                        : frame.argument(0);
        Value instant = Timestamps.toInstant(frame, local);
        return ofDate ? instant : toPrecision(frame, instant);
    }

    private static Value fromInstant(CallFrame frame) {
        Numbers instant = Timestamps.milliseconds(frame, frame.argument(0));
        Numbers offset = DeviceTimeZone.ofSession(frame).offsetAt(instant);
        return Types.isDate(frame.resultType())
                ? Timestamps.days(instant.plus(offset)).value()
                : toPrecision(frame, Timestamps.shift(frame.argument(0), offset));
    }

    private static Value toPrecision(CallFrame frame, Value nanoseconds) {
        int precision = LogicalTypeChecks.getPrecision(frame.resultType());
        return LogicalTypeChecks.getPrecision(frame.type(0)) <= precision
                ? nanoseconds
                : CastKernels.truncate(frame, nanoseconds, precision);
    }

    /** Before 1970, Flink gives a negative time for a plain timestamp. */
    private static Value toTimeOfDay(CallFrame frame) {
        Numbers local = Timestamps.localMilliseconds(frame, 0);
        Numbers time =
                Types.isInstant(frame.type(0))
                        ? local.floorMod(Timestamps.DAY)
                        : local.remainder(Timestamps.DAY);
        return Timestamps.timeToPrecision(time, frame.resultType()).value();
    }
}
