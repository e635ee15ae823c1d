package io.flinkgpu.formats.time.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.time.WriteZoneShift;
import io.flinkgpu.runtime.engine.cudf.column.TransitionSearch;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.function.BiFunction;
import org.apache.flink.annotation.Internal;

/**
 * Turns the engine's nanoseconds, of either width, into the timestamps that cuDF's writers take.
 * The workspace owns the results, and a {@link DeclinedException} leaves the rows to Flink's
 * writer.
 */
@Internal
public final class EncodedTimestamps {
    private static final int MILLISECOND_DIGITS = 6;
    private static final long THOUSAND = 1000;

    private EncodedTimestamps() {}

    /**
     * Microseconds, which cuDF writes as INT96.
     *
     * @param utc the option {@code parquet.utc-timezone}
     */
    public static ColumnView forParquet(ColumnView nanoseconds, boolean utc, Workspace work) {
        WriteZoneShift shift =
                shiftOf(
                        nanoseconds,
                        (least, greatest) -> WriteZoneShift.parquet(utc, least, greatest),
                        work);
        if (work.any(hasRemainder(nanoseconds, THOUSAND, work))) {
            throw new DeclinedException(
                    "cuDF writes INT96 timestamps only to the microsecond", null);
        }
        ColumnView microseconds =
                work.cast(work.apply(BinaryOp.DIV, nanoseconds, THOUSAND), DType.INT64);
        return work.reinterpret(
                apply(shift, microseconds, THOUSAND, work), DType.TIMESTAMP_MICROSECONDS);
    }

    /** Whole ticks since 1970 as INT64, rounded down, with no regard to any zone. */
    public static ColumnView asTicks(ColumnView nanoseconds, long nanosPerTick, Workspace work) {
        if (work.magnitude(nanoseconds).divide(BigInteger.valueOf(nanosPerTick)).bitLength()
                >= Long.SIZE) {
            throw new DeclinedException("a timestamp does not fit in 64 bits", null);
        }
        ColumnView towardZero =
                work.cast(work.apply(BinaryOp.DIV, nanoseconds, nanosPerTick), DType.INT64);
        ColumnView roundedUp =
                work.compare(BinaryOp.LESS, work.apply(BinaryOp.MOD, nanoseconds, nanosPerTick), 0);
        return work.binary(
                BinaryOp.SUB, towardZero, work.cast(roundedUp, DType.INT64), DType.INT64);
    }

    public static ColumnView forOrc(ColumnView nanoseconds, Workspace work) {
        WriteZoneShift shift = shiftOf(nanoseconds, WriteZoneShift::orc, work);
        return work.reinterpret(
                apply(shift, work.cast(nanoseconds, DType.INT64), THOUSAND * THOUSAND, work),
                DType.TIMESTAMP_NANOSECONDS);
    }

    private static WriteZoneShift shiftOf(
            ColumnView nanoseconds,
            BiFunction<Long, Long, WriteZoneShift> between,
            Workspace work) {
        return between.apply(
                milliseconds(work.least(nanoseconds)), milliseconds(work.greatest(nanoseconds)));
    }

    private static long milliseconds(BigInteger nanoseconds) {
        return new BigDecimal(nanoseconds, MILLISECOND_DIGITS)
                .setScale(0, RoundingMode.FLOOR)
                .longValueExact();
    }

    private static ColumnView apply(
            WriteZoneShift shift, ColumnView ticks, long perMillisecond, Workspace work) {
        if (!shift.refusedFractions().isZero()) {
            ColumnView refused =
                    TransitionSearch.valuesAt(
                            shift.refusedFractions(), ticks, perMillisecond, work);
            if (work.any(
                    work.binary(
                            BinaryOp.LOGICAL_AND,
                            work.compare(BinaryOp.NOT_EQUAL, refused, 0),
                            hasRemainder(ticks, THOUSAND * perMillisecond, work),
                            DType.BOOL8))) {
                throw new DeclinedException(
                        "a timestamp before 1970 has a fraction of a second", null);
            }
        }
        if (shift.offsets().isZero()) {
            return ticks;
        }
        ColumnView offsets =
                TransitionSearch.valuesAt(shift.offsets(), ticks, perMillisecond, work);
        return work.binary(
                BinaryOp.ADD,
                ticks,
                work.apply(BinaryOp.MUL, offsets, perMillisecond),
                DType.INT64);
    }

    private static ColumnView hasRemainder(ColumnView numbers, long divisor, Workspace work) {
        return work.compare(BinaryOp.NOT_EQUAL, work.apply(BinaryOp.MOD, numbers, divisor), 0);
    }
}
