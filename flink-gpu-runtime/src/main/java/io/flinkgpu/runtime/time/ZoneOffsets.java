package io.flinkgpu.runtime.time;

import io.flinkgpu.runtime.service.Services;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.apache.flink.annotation.Internal;

/**
 * Tabulates the offsets that {@link TimeZone} gives a zone, in milliseconds. They are not those of
 * java.time: before 1900 a zone has today's standard offset, and a few zones differ in the far
 * future. That class does not list its transitions, so we find them by asking for the offset at
 * every midnight and at each transition of java.time's.
 */
@Internal
public final class ZoneOffsets {
    private static final long DAY = Duration.ofDays(1).toMillis();

    /** The tables hold before this instant, which lies after the year 9999 in every zone. */
    public static final long END = startOf(10_001);

    /** {@link TimeZone} has no transition before this day. */
    private static final long START = startOf(1900) - DAY;

    /** From here on every zone follows a yearly rule or none, and so repeats with the calendar. */
    private static final long CYCLE_START = startOf(2102);

    private static final long CYCLE = startOf(2400) - startOf(2000);

    /** The zones that have been tabulated so far. */
    private static final class Cache {
        final Map<String, TransitionTable> byId = new ConcurrentHashMap<>();
    }

    private ZoneOffsets() {}

    /**
     * The offset at each instant.
     *
     * @param id as for {@link TimeZone#getTimeZone(String)}, to which an unknown zone is GMT
     */
    public static TransitionTable of(String id) {
        TimeZone zone = TimeZone.getTimeZone(id);
        return tables().computeIfAbsent(zone.getID(), known -> tabulate(zone));
    }

    private static TransitionTable tabulate(TimeZone zone) {
        if (zone.toZoneId().getRules().isFixedOffset()) {
            return TransitionTable.constant(zone.getRawOffset());
        }
        TransitionTable.Builder table = new TransitionTable.Builder(zone.getOffset(START));
        probe(zone, START, CYCLE_START, table);
        TransitionTable.Builder firstCycle =
                new TransitionTable.Builder(zone.getOffset(CYCLE_START));
        probe(zone, CYCLE_START, CYCLE_START + CYCLE, firstCycle);
        TransitionTable cycle = firstCycle.build();
        for (long later = 0; CYCLE_START + later < END; later += CYCLE) {
            for (long transition : cycle.transitions().toArray()) {
                table.from(transition + later, cycle.at(transition));
            }
        }
        return table.build();
    }

    /** Adds the transitions after one midnight and up to another. */
    private static void probe(TimeZone zone, long from, long to, TransitionTable.Builder table) {
        LongStream midnights = LongStream.rangeClosed(from / DAY, to / DAY).map(day -> day * DAY);
        LongStream listed =
                zone.toZoneId().getRules().getTransitions().stream()
                        .mapToLong(transition -> transition.getInstant().toEpochMilli())
                        .filter(instant -> instant > from && instant < to);
        long known = from;
        int offset = zone.getOffset(known);
        for (long instant : LongStream.concat(midnights, listed).sorted().toArray()) {
            while (zone.getOffset(instant) != offset) {
                known = nextTransition(zone, known, instant);
                offset = zone.getOffset(known);
                table.from(known, offset);
            }
            known = instant;
        }
    }

    /** Bisects between two instants whose offsets differ. */
    private static long nextTransition(TimeZone zone, long earlier, long later) {
        int offset = zone.getOffset(earlier);
        long before = earlier;
        long after = later;
        while (after - before > 1) {
            long middle = before + (after - before) / 2;
            if (zone.getOffset(middle) == offset) {
                before = middle;
            } else {
                after = middle;
            }
        }
        return after;
    }

    /** The milliseconds from 1970 to the start of a year. */
    public static long startOf(int year) {
        return LocalDate.of(year, 1, 1).toEpochDay() * DAY;
    }

    private static Map<String, TransitionTable> tables() {
        return Services.ofProcess().get(Cache.class, Cache::new).byId;
    }
}
