package io.flinkgpu.runtime.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ZoneOffsetsTest {
    /** The zones include those that skipped a day, and those whose future follows the moon. */
    @Test
    void givesTheOffsetsOfTimeZone() {
        Random random = new Random(Long.getLong("flinkgpu.test.seed", 1));
        Stream<String> chosen =
                Stream.of(
                        "UTC",
                        "GMT-03:30",
                        "Asia/Shanghai",
                        "America/New_York",
                        "Australia/Lord_Howe",
                        "Europe/Dublin",
                        "Africa/Cairo",
                        "Africa/Casablanca",
                        "Asia/Gaza",
                        "Pacific/Apia",
                        "No/Such_Zone");
        List<String> all = Arrays.asList(TimeZone.getAvailableIDs());
        Stream.concat(chosen, random.ints(30, 0, all.size()).mapToObj(all::get))
                .forEach(id -> check(id, random));
    }

    private static void check(String id, Random random) {
        TimeZone zone = TimeZone.getTimeZone(id);
        TransitionTable table = ZoneOffsets.of(id);
        LongStream transitions =
                LongStream.concat(
                        table.transitions(),
                        ConsistentZoneRange.transitions(zone.toZoneId().getRules()));
        LongStream instants =
                LongStream.concat(
                        transitions.flatMap(instant -> LongStream.of(instant - 1, instant)),
                        random.longs(2000, ZoneOffsets.startOf(0), ZoneOffsets.END));
        assertThat(
                        instants.filter(instant -> instant < ZoneOffsets.END)
                                .filter(instant -> table.at(instant) != zone.getOffset(instant))
                                .mapToObj(Instant::ofEpochMilli)
                                .limit(5))
                .as("instants with a wrong offset in %s", id)
                .isEmpty();
    }

    /** TimeZone gives Windhoek and Casablanca another offset once its list of transitions ends. */
    @ParameterizedTest
    @CsvSource({
        "UTC, 0, 9999",
        "Asia/Shanghai, 1901, 9999",
        "America/New_York, 1901, 9999",
        "Africa/Windhoek, 1901, 2034",
        "Africa/Casablanca, 1901, 2034",
        "Asia/Gaza, 1901, 2034"
    })
    void agreesWithJavaTimeInItsSpan(String id, int firstYear, int lastYear) {
        ConsistentZoneRange span = ConsistentZoneRange.of(id);
        assertThat(span.first()).isEqualTo(ZoneOffsets.startOf(firstYear));
        assertThat(span.last()).isGreaterThanOrEqualTo(ZoneOffsets.startOf(lastYear + 1) - 1);
        ZoneRules rules = ZoneId.of(id).getRules();
        assertThat(
                        LongStream.concat(
                                LongStream.of(span.first(), span.last()),
                                new Random(1).longs(2000, span.first(), span.last())))
                .allMatch(
                        instant ->
                                ZoneOffsets.of(id).at(instant)
                                        == rules.getOffset(Instant.ofEpochMilli(instant))
                                                        .getTotalSeconds()
                                                * 1000L);
    }
}
