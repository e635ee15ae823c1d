package io.flinkgpu.formats.time;

import io.flinkgpu.runtime.time.TransitionTable;
import io.flinkgpu.runtime.time.ZoneOffsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Time zones and times that are hard to get right. {@code flinkgpu.test.seed} chooses others. */
public final class ZoneSamples {
    /** For {@code MethodSource}. */
    public static final String ZONES = "io.flinkgpu.formats.time.ZoneSamples#zones";

    private static final long SEED = Long.getLong("flinkgpu.test.seed", 1);
    private static final int DAY_SECONDS = (int) Duration.ofDays(1).toSeconds();

    /** Times that span 2037 are declined in these, on Java 17. */
    private static final List<String> DECLINED = List.of("Asia/Gaza", "Asia/Hebron");

    private ZoneSamples() {}

    /** Zones of each kind, and as many others as {@code flinkgpu.test.zones} says. */
    public static List<String> zones() {
        List<String> all =
                ZoneId.getAvailableZoneIds().stream()
                        .filter(id -> !DECLINED.contains(id))
                        .sorted()
                        .toList();
        return Stream.concat(
                        Stream.of(
                                "UTC",
                                "GMT-03:30",
                                "Asia/Shanghai",
                                "Asia/Kathmandu",
                                "America/New_York",
                                "America/St_Johns",
                                "Australia/Lord_Howe",
                                "Europe/Dublin",
                                "Africa/Casablanca",
                                "Pacific/Apia"),
                        new Random(SEED)
                                .ints(0, all.size())
                                .distinct()
                                .limit(
                                        Math.min(
                                                all.size(),
                                                Integer.getInteger("flinkgpu.test.zones", 4)))
                                .mapToObj(all::get))
                .toList();
    }

    /**
     * Times at and near the zones' changes of clocks and the starts of 1900 and 1970, both as
     * instants and on those clocks, and others all over the years.
     */
    public static List<LocalDateTime> times(int firstYear, int lastYear, String... zones) {
        Random random = new Random(SEED);
        long first = ZoneOffsets.startOf(firstYear) / 1000;
        long end = ZoneOffsets.startOf(lastYear + 1) / 1000;
        LongStream.Builder edges = LongStream.builder().add(first).add(end);
        for (String zone : zones) {
            ZoneRules rules = ZoneId.of(zone).getRules();
            List<ZoneOffsetTransition> changes = new ArrayList<>(rules.getTransitions());
            for (int year : new int[] {2026, 2037, 2038, 2100, 2101, 2102, 2502, lastYear}) {
                rules.getTransitionRules()
                        .forEach(rule -> changes.add(rule.createTransition(year)));
            }
            for (ZoneOffsetTransition change : changes) {
                edges.add(change.toEpochSecond())
                        .add(change.getDateTimeBefore().toEpochSecond(ZoneOffset.UTC))
                        .add(change.getDateTimeAfter().toEpochSecond(ZoneOffset.UTC));
            }
            for (int year : new int[] {1900, 1970}) {
                long start = ZoneOffsets.startOf(year) / 1000;
                int then = rules.getOffset(Instant.ofEpochSecond(start)).getTotalSeconds();
                int epoch =
                        rules.getOffset(Instant.parse("2015-01-01T00:00:00Z")).getTotalSeconds();
                edges.add(start).add(start + then).add(start + epoch).add(start + then - epoch);
            }
        }
        LongStream seconds =
                LongStream.concat(
                        edges.build()
                                .flatMap(
                                        edge ->
                                                LongStream.of(
                                                        edge - 2,
                                                        edge - 1,
                                                        edge,
                                                        edge
                                                                + random.nextInt(
                                                                        -DAY_SECONDS,
                                                                        DAY_SECONDS))),
                        random.longs(300, first, end));
        return seconds.filter(second -> second >= first && second < end)
                .boxed()
                .flatMap(
                        second ->
                                Stream.of(0, 999_000, 1000 * random.nextInt(1000, 1_000_000))
                                        .map(
                                                nanos ->
                                                        LocalDateTime.ofEpochSecond(
                                                                second, nanos, ZoneOffset.UTC)))
                .toList();
    }

    public static long milliseconds(LocalDateTime time) {
        return time.toInstant(ZoneOffset.UTC).toEpochMilli();
    }

    /** Does on the host what the GPU does with a table. */
    public static LocalDateTime shift(LocalDateTime time, TransitionTable offsets) {
        return time.plus(Duration.ofMillis(offsets.at(milliseconds(time))));
    }
}
