package io.flinkgpu.runtime.engine.cudf.kernel;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.kernel.cast.CastKernels;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.CheckedIntegers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Dates;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.DeviceTimeZone;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Timestamps;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.TimeSignature;
import io.flinkgpu.runtime.signature.Types;
import io.flinkgpu.runtime.time.ZoneOffsets;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.TimestampType;

/**
 * The GPU kernels for functions on dates and timestamps. Where Flink's divisions round times before
 * 1970 toward zero, so do these.
 */
final class TimeKernels {
    /** Flink keeps a timestamp's milliseconds in a long. */
    private static final BigInteger TIMESTAMP_LIMIT =
            BigInteger.valueOf(Long.MAX_VALUE)
                    .multiply(BigInteger.valueOf(Timestamps.NANOSECONDS_PER_MILLISECOND));

    private static final Map<String, Long> FIXED_UNITS =
            Map.of(
                    "DAY",
                    Timestamps.DAY,
                    "HOUR",
                    Timestamps.HOUR,
                    "MINUTE",
                    Timestamps.MINUTE,
                    "SECOND",
                    Timestamps.SECOND);
    private static final int MONTHS_PER_QUARTER = 3;

    static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    Kernel.strict(
                            TimeSignature.EXTRACT,
                            frame -> extract(frame).as(CudfTypes.of(frame.resultType())).value()),
                    Kernel.strict(TimeSignature.FLOOR, frame -> round(frame, false)),
                    Kernel.strict(TimeSignature.CEILING, frame -> round(frame, true)),
                    Kernel.strict(TimeSignature.ADD_INTERVAL, frame -> shift(frame, true)),
                    Kernel.strict(TimeSignature.SUBTRACT_INTERVAL, frame -> shift(frame, false)),
                    Kernel.strict(TimeSignature.DIFFERENCE, TimeKernels::difference),
                    Kernel.strict(
                            TimeSignature.COUNT_UNITS,
                            frame ->
                                    CheckedIntegers.wrap(
                                            frame,
                                            frame.argument(0),
                                            CudfTypes.of(frame.resultType()))),
                    Kernel.strict(
                            TimeSignature.TO_MILLISECONDS,
                            frame -> Timestamps.argument(frame, 0).value()),
                    Kernel.strict(
                            TimeSignature.FROM_MILLISECONDS,
                            frame -> Timestamps.of(Numbers.longs(frame, frame.argument(0)))),
                    Kernel.strict(TimeSignature.FROM_EPOCH, TimeKernels::fromEpoch));

    private TimeKernels() {}

    private static Numbers extract(CallFrame frame) {
        TimeSignature.Field field = TimeSignature.Field.valueOf(frame.literal(0));
        if (field.compareTo(TimeSignature.Field.EPOCH) >= 0) {
            return extractFromTime(frame, field);
        }
        Numbers days =
                Types.isDate(frame.type(1))
                        ? Numbers.ints(frame, frame.argument(1))
                        : Timestamps.truncatedDays(Timestamps.localMilliseconds(frame, 1));
        Dates dates = new Dates(days).since(0);
        return switch (field) {
            case MILLENNIUM -> dates.year().plus(999).dividedBy(1000);
            case CENTURY -> dates.year().plus(99).dividedBy(100);
            case DECADE -> dates.year().dividedBy(10);
            case YEAR -> dates.year();
            case ISOYEAR -> dates.thursday().year();
            case QUARTER -> dates.quarter();
            case MONTH -> dates.month();
            case WEEK ->
                    dates.thursday()
                            .dayOfYear()
                            .plus(Dates.DAYS_PER_WEEK - 1)
                            .dividedBy(Dates.DAYS_PER_WEEK);
            case DAY -> dates.day();
            case DOY -> dates.dayOfYear();
            case DOW -> daysSinceSunday(dates).plus(1);
            default -> dates.weekDay();
        };
    }

    private static Numbers daysSinceSunday(Dates dates) {
        return dates.weekDay().remainder(Dates.DAYS_PER_WEEK);
    }

    private static Numbers extractFromTime(CallFrame frame, TimeSignature.Field field) {
        Numbers time = Timestamps.localMilliseconds(frame, 1);
        return switch (field) {
            case EPOCH -> time.dividedBy(Timestamps.SECOND);
            case HOUR -> time.remainder(Timestamps.DAY).dividedBy(Timestamps.HOUR);
            case MINUTE -> time.remainder(Timestamps.HOUR).dividedBy(Timestamps.MINUTE);
            case SECOND -> time.remainder(Timestamps.MINUTE).dividedBy(Timestamps.SECOND);
            case MILLISECOND -> time.remainder(Timestamps.SECOND);
            case MICROSECOND ->
                    time.remainder(Timestamps.SECOND)
                            .times(1000)
                            .plus(
                                    Timestamps.nanosecondsOfMillisecond(frame, frame.argument(1))
                                            .dividedBy(1000));
            default ->
                    time.remainder(Timestamps.SECOND)
                            .times(Timestamps.NANOSECONDS_PER_MILLISECOND)
                            .plus(Timestamps.nanosecondsOfMillisecond(frame, frame.argument(1)));
        };
    }

    /** Flink takes the argument's offset for that of the result, even across a change of clocks. */
    private static Value round(CallFrame frame, boolean up) {
        LogicalType type = frame.type(0);
        String unit = frame.literal(1);
        if (Types.isDate(type)) {
            return roundDate(new Dates(Numbers.ints(frame, frame.argument(0))), unit, up).value();
        }
        Numbers time = Timestamps.argument(frame, 0);
        Numbers offset =
                Types.isInstant(type)
                        ? DeviceTimeZone.ofSession(frame).offsetAt(time)
                        : time.constant(0);
        Numbers local = time.plus(offset);
        Long step = FIXED_UNITS.get(unit);
        if (step == null) {

            local =
                    Timestamps.ofDays(
                            roundDate(new Dates(Timestamps.truncatedDays(local)), unit, up));
        } else if (Types.isTime(type)) {
            frame.declineIf(local.isBelow(0), "a time is negative");
            return local.plus(up ? step - 1 : 0).floorTo(step).as(DType.INT32).value();
        } else {
            local = Timestamps.since(0, local).plus(up ? step - 1 : 0).floorTo(step);
        }
        return Timestamps.of(local.minus(offset));
    }

    /**
     * Flink rounds every date up to the next day, and all but New Year's Day up to the next
     * quarter.
     */
    private static Numbers roundDate(Dates any, String unit, boolean up) {
        Dates dates = any.since(Dates.FIRST_GREGORIAN_YEAR);
        Numbers days = dates.days();
        if (unit.equals("DAY")) {
            return days.plus(up ? 1 : 0);
        }
        if (unit.equals("WEEK")) {
            Numbers past = daysSinceSunday(dates);
            return up
                    ? days.minus(past).plus(Dates.DAYS_PER_WEEK).replaceWhere(past.is(0), days)
                    : days.minus(past);
        }
        int months =
                unit.equals("YEAR")
                        ? Dates.MONTHS_PER_YEAR
                        : unit.equals("QUARTER") ? MONTHS_PER_QUARTER : 1;
        Numbers firstMonth = dates.month().minus(1).floorTo(months).plus(1);
        if (!up) {
            return Dates.firstOf(dates.year(), firstMonth).days();
        }
        return Dates.firstOf(dates.year(), firstMonth.plus(months))
                .days()
                .replaceWhere((months == 1 ? dates.day() : dates.dayOfYear()).is(1), days);
    }

    private static Value shift(CallFrame frame, boolean forward) {
        if (frame.type(1).is(LogicalTypeRoot.INTERVAL_YEAR_MONTH)) {
            return shiftByMonths(
                    frame, Numbers.ints(frame, frame.argument(1)).times(forward ? 1 : -1));
        }
        CheckedIntegers integers = new CheckedIntegers(frame);
        BinaryOp operator = forward ? BinaryOp.ADD : BinaryOp.SUB;
        Numbers interval = Numbers.longs(frame, frame.argument(1));
        if (Types.isTime(frame.resultType())) {
            return Timestamps.argument(frame, 0)
                    .plus(Timestamps.DAY)
                    .plus(interval.remainder(Timestamps.DAY).times(forward ? 1 : -1))
                    .remainder(Timestamps.DAY)
                    .as(DType.INT32)
                    .value();
        }
        if (Types.isDate(frame.resultType())) {
            Value days = integers.quotient(frame.argument(1), Value.constant(Timestamps.DAY));
            integers.declineUnlessBelow(
                    days, BigInteger.valueOf(Integer.MAX_VALUE), "an interval has too many days");
            return frame.apply(operator, frame.argument(0), days, DType.INT32);
        }
        Value start =
                Types.isDate(frame.type(0))
                        ? CastKernels.convert(
                                frame, frame.argument(0), frame.type(0), frame.resultType())
                        : frame.argument(0);
        Value distance = Timestamps.of(interval);
        Value end = forward ? integers.add(start, distance) : integers.subtract(start, distance);
        integers.declineUnlessBelow(end, TIMESTAMP_LIMIT, "a timestamp overflows");
        return end;
    }

    /** Flink takes an instant's date in UTC. */
    private static Value shiftByMonths(CallFrame frame, Numbers months) {
        boolean ofDate = Types.isDate(frame.type(0));
        Numbers start =
                ofDate
                        ? Numbers.ints(frame, frame.argument(0))
                        : Timestamps.days(Timestamps.since(0, Timestamps.argument(frame, 0)));
        Numbers end = new Dates(start).since(0).plusMonths(months).since(0).days();
        return ofDate
                ? end.value()
                : Timestamps.shift(frame.argument(0), Timestamps.ofDays(end.minus(start)));
    }

    private static Value difference(CallFrame frame) {
        Numbers end = Timestamps.argument(frame, 0);
        Numbers start = Timestamps.argument(frame, 1);
        if (frame.resultType().is(LogicalTypeRoot.INTERVAL_DAY_TIME)) {
            return end.minus(start).value();
        }
        Numbers endDay = Timestamps.days(Timestamps.since(0, end));
        Numbers startDay = Timestamps.days(Timestamps.since(0, start));
        Value backward = endDay.isBelow(startDay);
        Numbers whole =
                wholeMonths(
                        new Dates(startDay.replaceWhere(backward, endDay)),
                        new Dates(endDay.replaceWhere(backward, startDay)));
        Numbers months = whole.replaceWhere(backward, whole.times(-1));
        Value fallsShort =
                frame.and(
                        new Dates(startDay).plusMonths(months).days().is(endDay),
                        end.floorMod(Timestamps.DAY).isBelow(start.floorMod(Timestamps.DAY)));
        return months.replaceWhere(fallsShort, months.minus(1)).value();
    }

    private static Numbers wholeMonths(Dates earlier, Dates later) {
        Numbers begun =
                later.year()
                        .minus(earlier.year())
                        .times(Dates.MONTHS_PER_YEAR)
                        .plus(later.month())
                        .minus(earlier.month());
        return begun.replaceWhere(
                earlier.plusMonths(begun).days().isAbove(later.days()), begun.minus(1));
    }

    /** NULL outside the years 0 to 9999. */
    private static Value fromEpoch(CallFrame frame) {
        CheckedIntegers integers = new CheckedIntegers(frame);
        Value nanoseconds =
                integers.rescale(
                        CheckedIntegers.wrap(frame, frame.argument(0), DType.INT64),
                        frame.integerLiteral(1, 3),
                        TimestampType.MAX_PRECISION);
        Numbers year0 = Numbers.longs(frame, Value.constant(ZoneOffsets.startOf(0)));
        Value inRange =
                frame.and(
                        integers.compare(BinaryOp.GREATER_EQUAL, nanoseconds, Timestamps.of(year0)),
                        integers.compare(
                                BinaryOp.LESS,
                                nanoseconds,
                                Timestamps.of(
                                        year0.constant(ZoneOffsets.startOf(Dates.LAST_YEAR + 1)))));
        return frame.onlyIf(inRange, nanoseconds, CheckedIntegers.commonType(List.of(nanoseconds)));
    }
}
