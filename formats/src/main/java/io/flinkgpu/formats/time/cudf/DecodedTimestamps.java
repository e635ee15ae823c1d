package io.flinkgpu.formats.time.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.time.ReadZoneShift;
import io.flinkgpu.runtime.engine.cudf.column.TransitionSearch;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.time.TransitionTable;
import io.flinkgpu.runtime.time.ZoneOffsets;
import java.util.concurrent.TimeUnit;
import org.apache.flink.annotation.Internal;

/**
 * Turns the timestamps that cuDF's readers give into Flink's, as nanoseconds: an INT64 if they all
 * fit, and else 128 bits. Most batches lie between two changes of the clocks, and then a zone costs
 * one addition.
 */
@Internal
public final class DecodedTimestamps {
    private static final int MILLISECOND_DIGITS = 6;
    private static final long MILLISECONDS_PER_SECOND = 1000;
    private static final long NANOSECONDS_PER_MILLISECOND = 1_000_000;

    private static final int SPARE_DAYS = 3;

    /**
     * Within this many milliseconds of 1970, nanoseconds fit 64 bits, even once a zone has shifted
     * them.
     */
    private static final long NANOSECOND_REACH =
            Long.MAX_VALUE / NANOSECONDS_PER_MILLISECOND - TimeUnit.DAYS.toMillis(SPARE_DAYS);

    private final ReadZoneShift shift;
    private final Workspace work;

    /**
     * @param work owns the results
     */
    public DecodedTimestamps(ReadZoneShift shift, Workspace work) {
        this.shift = shift;
        this.work = work;
    }

    /**
     * Converts timestamps that a file stores in 64 bits.
     *
     * @throws DeclinedException if Flink's reader must
     */
    public ColumnView convert(ColumnView decoded) {
        int missingDigits =
                switch (decoded.getType().getTypeId()) {
                    case TIMESTAMP_MILLISECONDS -> MILLISECOND_DIGITS;
                    case TIMESTAMP_MICROSECONDS -> 3;
                    case TIMESTAMP_NANOSECONDS -> 0;
                    default -> throw unexpected(decoded);
                };
        ColumnView ticks = work.reinterpret(decoded, DType.INT64);
        long perMillisecond = (long) Math.pow(10, MILLISECOND_DIGITS - missingDigits);
        long least = Math.floorDiv(work.least(ticks).longValueExact(), perMillisecond);
        long greatest = Math.floorDiv(work.greatest(ticks).longValueExact(), perMillisecond);
        ColumnView nanoseconds = toNanoseconds(ticks, missingDigits, fitsNarrow(least, greatest));
        return shift(nanoseconds, ticks, perMillisecond, least, greatest);
    }

    /**
     * Converts timestamps that a file stores in more than 64 bits, as INT96 and ORC do. cuDF must
     * have decoded them twice: its nanoseconds wrap around outside the years 1678 to 2261, but
     * still tell what its milliseconds leave out.
     *
     * @throws DeclinedException if Flink's reader must
     */
    public ColumnView convert(ColumnView inMilliseconds, ColumnView inNanoseconds) {
        ColumnView milliseconds = ticks(inMilliseconds, DType.TIMESTAMP_MILLISECONDS);
        ColumnView wrapped = ticks(inNanoseconds, DType.TIMESTAMP_NANOSECONDS);

        long least = work.least(milliseconds).longValueExact();
        long greatest = work.greatest(milliseconds).longValueExact();
        if (least < ZoneOffsets.startOf(0) || greatest >= ZoneOffsets.END) {
            throw new DeclinedException("a timestamp lies outside the years 0 to 9999", null);
        }
        ColumnView nanoseconds;
        if (fitsNarrow(least, greatest)) {
            nanoseconds = wrapped;
        } else {
            ColumnView whole = work.apply(BinaryOp.MUL, milliseconds, NANOSECONDS_PER_MILLISECOND);
            ColumnView rest = work.binary(BinaryOp.SUB, wrapped, whole, DType.INT64);
            nanoseconds = plusMilliseconds(toNanoseconds(rest, 0, false), milliseconds);
        }
        return shift(nanoseconds, milliseconds, 1, least, greatest);
    }

    /**
     * @param ticks the same times in 64 bits
     * @param least in milliseconds, as is the greatest
     */
    private ColumnView shift(
            ColumnView nanoseconds,
            ColumnView ticks,
            long perMillisecond,
            long least,
            long greatest) {
        TransitionTable whole = shift.between(least, greatest, false);
        TransitionTable fractional = shift.between(least, greatest, true);
        if (whole.isConstant() && whole.equals(fractional)) {
            return whole.isZero()
                    ? nanoseconds
                    : work.apply(
                            BinaryOp.ADD,
                            nanoseconds,
                            whole.at(least) * NANOSECONDS_PER_MILLISECOND);
        }
        ColumnView offsets = TransitionSearch.valuesAt(whole, ticks, perMillisecond, work);
        if (!whole.equals(fractional)) {
            // This happens only in ORC, whose ticks are milliseconds.
            ColumnView fraction = work.apply(BinaryOp.MOD, ticks, MILLISECONDS_PER_SECOND);
            offsets =
                    work.own(
                            work.compare(BinaryOp.EQUAL, fraction, 0)
                                    .ifElse(
                                            offsets,
                                            TransitionSearch.valuesAt(
                                                    fractional, ticks, perMillisecond, work)));
        }
        return plusMilliseconds(nanoseconds, offsets);
    }

    private ColumnView plusMilliseconds(ColumnView nanoseconds, ColumnView milliseconds) {
        return work.binary(
                BinaryOp.ADD,
                nanoseconds,
                toNanoseconds(
                        milliseconds,
                        MILLISECOND_DIGITS,
                        nanoseconds.getType().equals(DType.INT64)),
                nanoseconds.getType());
    }

    private static boolean fitsNarrow(long least, long greatest) {
        return least >= -NANOSECOND_REACH && greatest <= NANOSECOND_REACH;
    }

    private ColumnView toNanoseconds(ColumnView ticks, int missingDigits, boolean narrow) {
        if (narrow) {
            return missingDigits == 0
                    ? ticks
                    : work.apply(BinaryOp.MUL, ticks, (long) Math.pow(10, missingDigits));
        }
        // The cast widens first, and then multiplies to reach the scale of nanoseconds.
        return work.cast(
                work.reinterpret(ticks, DType.create(DType.DTypeEnum.DECIMAL64, missingDigits)),
                Workspace.INT128);
    }

    private ColumnView ticks(ColumnView decoded, DType expected) {
        if (!decoded.getType().equals(expected)) {
            throw unexpected(decoded);
        }
        return work.reinterpret(decoded, DType.INT64);
    }

    private static DeclinedException unexpected(ColumnView decoded) {
        return new DeclinedException("cuDF gives timestamps as " + decoded.getType(), null);
    }
}
