package io.flinkgpu.formats.time;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.time.TransitionTable;
import io.flinkgpu.runtime.time.ZoneOffsets;
import org.apache.flink.annotation.Internal;

/**
 * The offsets to add to timestamps before cuDF writes them, so that the file holds what Flink's
 * writer would store in the JVM's time zone. All times are in milliseconds.
 *
 * @param offsets the shift of each timestamp
 * @param refusedFractions is 1 where only whole seconds can be written, and 0 elsewhere
 */
@Internal
public record WriteZoneShift(TransitionTable offsets, TransitionTable refusedFractions) {
    /** cuDF takes ORC's timestamps as 64 bits of nanoseconds. */
    private static final int FIRST_ORC_YEAR = 1678;

    private static final int LAST_ORC_YEAR = 2261;

    private static final TransitionTable BEFORE_1970 =
            new TransitionTable.Builder(1).from(0, 0).build();
    private static final TransitionTable LAST_SECOND_OF_1969 =
            new TransitionTable.Builder(0).from(-1000, 1).from(0, 0).build();

    /**
     * Flink stores the instant at which the JVM's clocks show a timestamp. Before 1970 it stores a
     * fraction of a second in a way of its own.
     *
     * @param utc the option {@code parquet.utc-timezone}
     * @throws DeclinedException if Flink's writer must take times from the least to the greatest
     */
    public static WriteZoneShift parquet(boolean utc, long least, long greatest) {
        checkYears(least, greatest, JvmZone.FIRST_GREGORIAN_YEAR, JvmZone.LAST_YEAR);
        TransitionTable zone =
                utc
                        ? TransitionTable.constant(0)
                        : JvmZone.byLocalTime(JvmZone.offsets(JvmZone.id(), least, greatest));
        return new WriteZoneShift(
                TransitionTable.of((local, lookup) -> -lookup.at(zone, local), least, greatest),
                TransitionTable.of(
                        (local, lookup) -> lookup.at(BEFORE_1970, local - lookup.at(zone, local)),
                        least,
                        greatest));
    }

    /**
     * A reader of ORC gives the time on the writer's clocks. Flink's files name the JVM's zone and
     * cuDF's name UTC, so only the times that the JVM's clocks skip have to move, as they do in
     * Flink. Flink cannot read the fractions that cuDF writes before 1970, and its own writer moves
     * those of the second before that instant.
     *
     * @throws DeclinedException if Flink's writer must take times from the least to the greatest
     */
    public static WriteZoneShift orc(long least, long greatest) {
        checkYears(least, greatest, FIRST_ORC_YEAR, LAST_ORC_YEAR);
        TransitionTable byInstant = JvmZone.offsets(JvmZone.id(), least, greatest);
        TransitionTable byLocalTime = JvmZone.byLocalTime(byInstant);
        TransitionTable.Formula instant = (local, lookup) -> local - lookup.at(byLocalTime, local);
        TransitionTable offsets =
                TransitionTable.of(
                        (local, lookup) ->
                                lookup.at(byInstant, instant.at(local, lookup))
                                        - lookup.at(byLocalTime, local),
                        least,
                        greatest);
        return new WriteZoneShift(
                offsets,
                TransitionTable.of(
                        (local, lookup) ->
                                lookup.at(BEFORE_1970, local + lookup.at(offsets, local))
                                        | lookup.at(LAST_SECOND_OF_1969, instant.at(local, lookup)),
                        least,
                        greatest));
    }

    private static void checkYears(long least, long greatest, int first, int last) {
        if (least < ZoneOffsets.startOf(first) || greatest >= ZoneOffsets.startOf(last + 1)) {
            throw JvmZone.outsideYears(first, last);
        }
    }
}
