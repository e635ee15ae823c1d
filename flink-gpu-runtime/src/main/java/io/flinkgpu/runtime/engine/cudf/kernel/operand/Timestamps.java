package io.flinkgpu.runtime.engine.cudf.kernel.operand;

import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.signature.Types;
import io.flinkgpu.runtime.time.ZoneOffsets;
import java.math.BigInteger;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Converts between timestamps, which engines hold as nanoseconds, and the milliseconds and days
 * that Flink's functions compute with.
 */
@Internal
public final class Timestamps {
    public static final long SECOND = 1000;
    public static final long MINUTE = 60 * SECOND;
    public static final long HOUR = 60 * MINUTE;
    public static final long DAY = 24 * HOUR;
    public static final long NANOSECONDS_PER_MILLISECOND = 1_000_000;

    private static final Value MILLISECOND = Value.constant(NANOSECONDS_PER_MILLISECOND);
    private static final int MILLISECOND_DIGITS = 3;

    private Timestamps() {}

    public static Numbers milliseconds(CallFrame frame, Value nanoseconds) {
        return Numbers.longs(
                frame,
                frame.scoped(
                        inner ->
                                CheckedIntegers.wrap(
                                        inner,
                                        new CheckedIntegers(inner)
                                                .floorQuotient(nanoseconds, MILLISECOND),
                                        DType.INT64)));
    }

    /** What {@link #milliseconds} leaves out. */
    public static Numbers nanosecondsOfMillisecond(CallFrame frame, Value nanoseconds) {
        return Numbers.longs(frame, new CheckedIntegers(frame).remainder(nanoseconds, MILLISECOND))
                .floorMod(NANOSECONDS_PER_MILLISECOND);
    }

    /** The milliseconds of an argument that is a date, a time or a timestamp, in no zone. */
    public static Numbers argument(CallFrame frame, int index) {
        if (Types.isTimestamp(frame.type(index))) {
            return milliseconds(frame, frame.argument(index));
        }
        return Numbers.longs(frame, frame.argument(index))
                .times(Types.isDate(frame.type(index)) ? DAY : 1);
    }

    /** The same on the session's clocks. */
    public static Numbers localMilliseconds(CallFrame frame, int index) {
        Numbers milliseconds = argument(frame, index);
        return Types.isInstant(frame.type(index))
                ? milliseconds.plus(DeviceTimeZone.ofSession(frame).offsetAt(milliseconds))
                : milliseconds;
    }

    public static Value of(Numbers milliseconds) {
        return new CheckedIntegers(milliseconds.frame())
                .multiply(milliseconds.value(), MILLISECOND);
    }

    public static Value shift(Value nanoseconds, Numbers milliseconds) {
        return new CheckedIntegers(milliseconds.frame()).add(nanoseconds, of(milliseconds));
    }

    /** The instant at which the session's clocks show a timestamp. */
    public static Value toInstant(CallFrame frame, Value local) {
        return shift(
                local,
                DeviceTimeZone.ofSession(frame)
                        .offsetOfLocal(milliseconds(frame, local))
                        .times(-1));
    }

    public static Numbers days(Numbers milliseconds) {
        return truncatedDays(milliseconds.floorTo(DAY));
    }

    public static Numbers truncatedDays(Numbers milliseconds) {
        return milliseconds.dividedBy(DAY).as(DType.INT32);
    }

    public static Numbers ofDays(Numbers days) {
        return days.as(DType.INT64).times(DAY);
    }

    public static Numbers timeToPrecision(Numbers milliseconds, LogicalType time) {
        long step =
                BigInteger.TEN
                        .pow(Math.max(MILLISECOND_DIGITS - LogicalTypeChecks.getPrecision(time), 0))
                        .longValue();
        return milliseconds.minus(milliseconds.remainder(step)).as(DType.INT32);
    }

    /** Declines before the start of a year, and after 9999. */
    public static Numbers since(int year, Numbers milliseconds) {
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
