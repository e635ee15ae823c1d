package io.flinkgpu.runtime.time;

import java.time.Duration;
import java.time.Instant;
import java.time.zone.ZoneRules;
import java.util.Objects;
import java.util.TimeZone;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * The range of instants around 1970, in milliseconds, in which {@link TimeZone} and {@link
 * ZoneRules} give a zone the same offsets. Some of Flink's functions use the one class and some the
 * other, so a single table of offsets is right only within this range.
 */
@Internal
public record ConsistentZoneRange(long first, long last) {
    /** The two differ on earlier times in most zones. */
    private static final int FIRST_YEAR = 1901;

    private static final int LAST_YEAR = 9999;
    private static final long MARGIN = Duration.ofDays(366).toMillis();

    public static ConsistentZoneRange of(String id) {
        ZoneRules rules = TimeZone.getTimeZone(id).toZoneId().getRules();
        long start = ZoneOffsets.startOf(rules.isFixedOffset() ? 0 : FIRST_YEAR);
        long end = ZoneOffsets.startOf(LAST_YEAR + 1);
        TransitionTable offsets = ZoneOffsets.of(id);
        // Each stretch in which they differ begins and ends at a transition of one of them.
        long[] disputed =
                LongStream.concat(offsets.transitions(), transitions(rules))
                        .flatMap(instant -> LongStream.of(instant - 1, instant))
                        .filter(instant -> instant >= start && instant < ZoneOffsets.END)
                        .filter(instant -> offsets.at(instant) != offset(rules, instant))
                        .toArray();
        long first = start;
        long last = end - 1;
        for (long instant : disputed) {
            if (instant < 0) {
                first = Math.max(first, instant + MARGIN);
            } else {
                last = Math.min(last, instant - MARGIN);
            }
        }
        return new ConsistentZoneRange(first, last);
    }

    /** Those of java.time, up to the end of the tables. */
    static LongStream transitions(ZoneRules rules) {
        return Stream.iterate(
                        rules.nextTransition(Instant.MIN),
                        Objects::nonNull,
                        transition -> rules.nextTransition(transition.getInstant()))
                .mapToLong(transition -> transition.getInstant().toEpochMilli())
                .takeWhile(instant -> instant < ZoneOffsets.END);
    }

    private static long offset(ZoneRules rules, long instant) {
        return rules.getOffset(Instant.ofEpochMilli(instant)).getTotalSeconds() * 1000L;
    }
}
