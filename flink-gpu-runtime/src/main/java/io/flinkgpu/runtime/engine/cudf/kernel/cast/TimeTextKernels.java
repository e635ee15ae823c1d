package io.flinkgpu.runtime.engine.cudf.kernel.cast;

import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.DeclinedException;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Dates;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.DeviceTimeZone;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Timestamps;
import io.flinkgpu.runtime.engine.cudf.kernel.text.StringKernels;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.TimeTextSignature;
import io.flinkgpu.runtime.signature.Types;
import io.flinkgpu.runtime.signature.pattern.Regex;
import io.flinkgpu.runtime.signature.pattern.TimeFormat;
import io.flinkgpu.runtime.time.ZoneOffsets;
import java.math.BigInteger;
import java.text.SimpleDateFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** The GPU kernels that format and parse dates and timestamps. */
@Internal
public final class TimeTextKernels {
    private static final String DATE = "yyyy-MM-dd";
    private static final String TIME = "HH:mm:ss";
    private static final String DATE_TIME = DATE + " " + TIME;
    private static final int FRACTION_DIGITS = 9;
    private static final int FUNCTION_PRECISION = 3;
    private static final Regex DATE_SHAPE = Regex.of("^\\d{4}-\\d\\d-\\d\\d( |\\z)");
    private static final Regex TIME_SHAPE = Regex.of("^\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,3})?\\z");
    private static final Regex TIMESTAMP_SHAPE =
            Regex.of("^\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,9})?)?\\z");

    public static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    StringKernels.text(
                            TimeTextSignature.FORMAT,
                            frame -> formatArgument(frame, 1, frame.literal(1))),
                    StringKernels.text(
                            TimeTextSignature.FORMAT_EPOCH, TimeTextKernels::formatEpoch),
                    Kernel.strict(TimeTextSignature.TO_DATE, TimeTextKernels::toDate),
                    Kernel.strict(TimeTextSignature.TO_TIMESTAMP, TimeTextKernels::toTimestamp),
                    Kernel.strict(TimeTextSignature.TO_EPOCH, TimeTextKernels::toEpoch),
                    StringKernels.text(
                            TimeTextSignature.CONVERT_ZONE, TimeTextKernels::convertZone));

    private TimeTextKernels() {}

    static Text castToText(CallFrame frame) {
        LogicalType type = frame.type(0);
        if (!Types.isTimestamp(type)) {
            return formatArgument(frame, 0, Types.isDate(type) ? DATE : TIME);
        }
        int precision = LogicalTypeChecks.getPrecision(type);
        return formatArgument(
                frame, 0, precision == 0 ? DATE_TIME : DATE_TIME + "." + "S".repeat(precision));
    }

    static Value castFromText(Text text) {
        CallFrame frame = text.frame();
        LogicalType type = frame.resultType();
        if (Types.isDate(type)) {
            return date(text);
        }
        if (Types.isTime(type)) {
            TimeParser parser = TimeParser.ofPrefix(text, TIME_SHAPE, TIME + ".SSS");
            return Timestamps.timeToPrecision(
                            parser.timeOfDay()
                                    .plus(
                                            parser.fraction()
                                                    .dividedBy(
                                                            Timestamps
                                                                    .NANOSECONDS_PER_MILLISECOND)),
                            type)
                    .value();
        }
        Value local = timestamp(text).timestamp(LogicalTypeChecks.getPrecision(type));
        return Types.isInstant(type) ? Timestamps.toInstant(frame, local) : local;
    }

    /** Flink ignores what follows a space. */
    private static Value date(Text text) {
        return TimeParser.ofPrefix(text, DATE_SHAPE, DATE).days().value();
    }

    private static TimeParser timestamp(Text text) {
        return TimeParser.ofPrefix(
                text, TIMESTAMP_SHAPE, DATE_TIME + "." + "S".repeat(FRACTION_DIGITS));
    }

    private static String pattern(CallFrame frame) {
        return frame.argumentCount() > 1 ? frame.literal(1) : DATE_TIME;
    }

    private static Value toDate(CallFrame frame) {
        if (frame.argumentCount() == 1) {
            return date(TimeParser.withoutWords(Text.firstArgument(frame)));
        }
        return Timestamps.days(
                        forSimpleDateFormat(
                                TimeParser.ofStart(Text.firstArgument(frame), pattern(frame))
                                        .wholeSeconds()))
                .value();
    }

    private static Value toTimestamp(CallFrame frame) {
        Text text = TimeParser.withoutWords(Text.firstArgument(frame));
        return (frame.argumentCount() == 1 ? timestamp(text) : TimeParser.of(text, pattern(frame)))
                .timestamp(FUNCTION_PRECISION);
    }

    private static Value toEpoch(CallFrame frame) {
        TimeParser parser = TimeParser.ofStart(Text.firstArgument(frame), pattern(frame));
        return instant(parser, DeviceTimeZone.ofSession(frame))
                .plus(parser.fraction().dividedBy(Timestamps.NANOSECONDS_PER_MILLISECOND))
                .dividedBy(Timestamps.SECOND)
                .value();
    }

    private static Numbers instant(TimeParser parser, DeviceTimeZone zone) {
        Numbers local = forSimpleDateFormat(parser.wholeSeconds());
        return local.minus(zone.onlyOffsetOfLocal(local));
    }

    private static Text convertZone(CallFrame frame) {
        return formatInstant(
                instant(
                        TimeParser.ofStart(Text.firstArgument(frame), DATE_TIME),
                        DeviceTimeZone.of(frame.literal(1))),
                DeviceTimeZone.of(frame.literal(2)),
                DATE_TIME);
    }

    private static Text formatEpoch(CallFrame frame) {
        return formatInstant(
                Numbers.longs(frame, frame.argument(0)).times(Timestamps.SECOND),
                DeviceTimeZone.ofSession(frame),
                pattern(frame));
    }

    private static Text formatInstant(Numbers instant, DeviceTimeZone zone, String pattern) {
        return format(
                forSimpleDateFormat(instant.plus(zone.offsetAt(instant))),
                () -> instant.constant(0),
                pattern);
    }

    /**
     * That class has the Julian calendar for old dates, and the calendar and digits of the JVM's
     * locale.
     */
    private static Numbers forSimpleDateFormat(Numbers local) {
        SimpleDateFormat sample =
                new SimpleDateFormat("yyyy", Locale.getDefault(Locale.Category.FORMAT));
        if (!sample.format(ZoneOffsets.startOf(2000) + 2 * Timestamps.DAY).equals("2000")) {
            throw new DeclinedException("the locale has its own calendar or digits");
        }
        return Timestamps.since(Dates.FIRST_GREGORIAN_YEAR, local);
    }

    private static Text formatArgument(CallFrame frame, int firstYear, String pattern) {
        return format(
                Timestamps.since(firstYear, Timestamps.localMilliseconds(frame, 0)),
                () -> Timestamps.nanosecondsOfMillisecond(frame, frame.argument(0)),
                pattern);
    }

    private static Text format(
            Numbers local, Supplier<Numbers> nanosecondsOfMillisecond, String pattern) {
        Dates dates = new Dates(Timestamps.days(local));
        Numbers time = local.floorMod(Timestamps.DAY).as(DType.INT32);
        List<Value> parts = new ArrayList<>();
        for (TimeFormat.Part part : TimeFormat.of(pattern).orElseThrow().parts()) {
            if (!part.isField()) {
                parts.add(Value.constant(part.text()));
                continue;
            }
            Numbers field =
                    switch (part.letter()) {
                        case 'y' -> part.width() == 2 ? dates.year().remainder(100) : dates.year();
                        case 'M' -> dates.month();
                        case 'd' -> dates.day();
                        case 'H' -> time.dividedBy(Timestamps.HOUR);
                        case 'm' -> time.remainder(Timestamps.HOUR).dividedBy(Timestamps.MINUTE);
                        case 's' -> time.remainder(Timestamps.MINUTE).dividedBy(Timestamps.SECOND);
                        default ->
                                time.remainder(Timestamps.SECOND)
                                        .times(Timestamps.NANOSECONDS_PER_MILLISECOND)
                                        .plus(nanosecondsOfMillisecond.get())
                                        .dividedBy(
                                                BigInteger.TEN.pow(FRACTION_DIGITS - part.width()));
                    };
            parts.add(
                    local.frame()
                            .scoped(
                                    inner ->
                                            Numbers.ints(inner, field.value())
                                                    .digits()
                                                    .zeroFilled(part.width())
                                                    .value()));
        }
        return Text.concatenate(local.frame(), parts);
    }
}
