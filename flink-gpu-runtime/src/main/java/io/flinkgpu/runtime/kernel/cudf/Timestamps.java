package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.kernel.Types;
import io.flinkgpu.runtime.time.ZoneOffsets;
import java.math.BigInteger;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Between a timestamp's nanoseconds, which take 128 bits, and the milliseconds and days that Flink
 * computes with.
 */
final class Timestamps {
    static final long SECOND = 1000;
    static final long MINUTE = 60 * SECOND;
    static final long HOUR = 60 * MINUTE;
    static final long DAY = 24 * HOUR;
    static final long NANOSECONDS_PER_MILLISECOND = 1_000_000;

    private static final Value MILLISECOND = Value.constant(NANOSECONDS_PER_MILLISECOND);
    private static final int MILLISECOND_DIGITS = 3;

    private Timestamps() {}

    static Numbers milliseconds(Frame frame, Value nanoseconds) {
        return Numbers.longs(
                frame,
                frame.briefly(
                        inner ->
                                Integers.wrap(
                                        inner,
                                        new Integers(inner).floorQuotient(nanoseconds, MILLISECOND),
                                        DType.INT64)));
    }

    /** What {@link #milliseconds} leaves out. */
    static Numbers nanosecondsOfMillisecond(Frame frame, Value nanoseconds) {
        return Numbers.longs(frame, new Integers(frame).remainder(nanoseconds, MILLISECOND))
                .floorMod(NANOSECONDS_PER_MILLISECOND);
    }

    /** The milliseconds of an argument that is a date, a time or a timestamp, in no zone. */
    static Numbers argument(Frame frame, int index) {
        if (Types.isTimestamp(frame.type(index))) {
            return milliseconds(frame, frame.argument(index));
        }
        return Numbers.longs(frame, frame.argument(index))
                .times(Types.isDate(frame.type(index)) ? DAY : 1);
    }

    /** The same on the session's clocks. */
    static Numbers localMilliseconds(Frame frame, int index) {
        Numbers milliseconds = argument(frame, index);
        return Types.isInstant(frame.type(index))
                ? milliseconds.plus(Zone.ofSession(frame).offsetAt(milliseconds))
                : milliseconds;
    }

    static Value of(Numbers milliseconds) {
        return new Integers(milliseconds.frame()).multiply(milliseconds.value(), MILLISECOND);
    }

    static Value shift(Value nanoseconds, Numbers milliseconds) {
        return new Integers(milliseconds.frame()).add(nanoseconds, of(milliseconds));
    }

    /** The instant at which the session's clocks show a timestamp. */
    static Value toInstant(Frame frame, Value local) {
        return shift(
                local, Zone.ofSession(frame).offsetOfLocal(milliseconds(frame, local)).times(-1));
    }

    static Numbers days(Numbers milliseconds) {
        return truncatedDays(milliseconds.floorTo(DAY));
    }

    static Numbers truncatedDays(Numbers milliseconds) {
        return milliseconds.over(DAY).as(DType.INT32);
    }

    static Numbers ofDays(Numbers days) {
        return days.as(DType.INT64).times(DAY);
    }

    static Numbers timeToPrecision(Numbers milliseconds, LogicalType time) {
        long step =
                BigInteger.TEN
                        .pow(Math.max(MILLISECOND_DIGITS - LogicalTypeChecks.getPrecision(time), 0))
                        .longValue();
        return milliseconds.minus(milliseconds.remainder(step)).as(DType.INT32);
    }

    /** Declines before the start of a year, and after 9999. */
    static Numbers since(int year, Numbers milliseconds) {
        milliseconds
                .frame()
                .declineIf(
                        milliseconds.isOutside(
                                ZoneOffsets.startOf(year),
                                ZoneOffsets.startOf(Dates.LAST_YEAR + 1) - 1),
                        "a year is outside " + year + " to " + Dates.LAST_YEAR);
        return milliseconds;
    }
}
