package io.flinkgpu.formats.time;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.time.TransitionTable;
import io.flinkgpu.runtime.time.ZoneOffsets;
import java.time.Duration;
import java.util.TimeZone;

/**
 * The JVM's default time zone, which Flink's formats use through {@link java.sql.Timestamp}. It may
 * change between jobs, so it is looked up each time.
 */
final class JvmZone {
    /** Before 15 October 1582, {@link java.sql.Timestamp} has the Julian calendar. */
    static final int FIRST_GREGORIAN_YEAR = 1583;

    static final int LAST_YEAR = 9999;

    /** More than the offsets of a writer and a reader together. */
    private static final long MARGIN = Duration.ofDays(3).toMillis();

    private JvmZone() {}

    /**
     * @throws DeclinedException if a program has given the zone rules of its own
     */
    static String id() {
        TimeZone zone = TimeZone.getDefault();
        if (!TimeZone.getTimeZone(zone.getID()).hasSameRules(zone)) {
            throw new DeclinedException(
                    "the JVM's time zone does not have the rules of its name, " + zone.getID(),
                    null);
        }
        return zone.getID();
    }

    /**
     * A zone's offset at each instant that a time from the least to the greatest can stand for.
     *
     * @throws DeclinedException if {@link TimeZone} has an offset for just one millisecond there,
     *     which its users see in different ways. That happens where its list of transitions ends,
     *     as in 2037 for Asia/Gaza.
     */
    static TransitionTable offsets(String id, long least, long greatest) {
        TransitionTable offsets = ZoneOffsets.of(id).between(least - MARGIN, greatest + MARGIN);
        if (offsets.transitions().anyMatch(time -> offsets.at(time) != offsets.at(time + 1))) {
            throw new DeclinedException(
                    "the timestamps span a year in which Java's rules for " + id + " do not meet",
                    null);
        }
        return offsets;
    }

    /**
     * The offset that {@link java.sql.Timestamp} takes for each local time. A skipped time has that
     * from before the change and, unlike in java.time, a repeated time has that from after it.
     */
    static TransitionTable byLocalTime(TransitionTable offsets) {
        return offsets.delayed((before, after) -> after);
    }

    static DeclinedException outsideYears(int first, int last) {
        return new DeclinedException(
                "a timestamp lies outside the years " + first + " to " + last, null);
    }
}
