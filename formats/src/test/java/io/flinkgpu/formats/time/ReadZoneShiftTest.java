package io.flinkgpu.formats.time;

import static io.flinkgpu.formats.time.ZoneSamples.milliseconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.time.TransitionTable;
import io.flinkgpu.runtime.time.ZoneOffsets;
import java.time.LocalDateTime;
import java.time.temporal.JulianFields;
import java.util.SimpleTimeZone;
import java.util.TimeZone;
import org.apache.flink.formats.parquet.vector.reader.TimestampColumnReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** ORC's shift is tested on whole files, by {@code OrcScanContract}. */
class ReadZoneShiftTest {
    private static final ReadZoneShift PARQUET = new ReadZoneShift.Parquet(false);

    private final DefaultZone zone = new DefaultZone("UTC");

    @AfterEach
    void restoreZone() {
        zone.close();
    }

    @ParameterizedTest
    @MethodSource(ZoneSamples.ZONES)
    void shiftsParquetAsFlinksReaderDoes(String id) {
        zone.set(id);
        TransitionTable all =
                PARQUET.between(ZoneOffsets.startOf(1583), ZoneOffsets.END - 1, false);
        for (LocalDateTime stored : ZoneSamples.times(1583, 10_000, id)) {
            LocalDateTime flinks =
                    TimestampColumnReader.int96ToTimestamp(
                                    false,
                                    stored.toLocalTime().toNanoOfDay(),
                                    (int) stored.getLong(JulianFields.JULIAN_DAY))
                            .toLocalDateTime();
            TransitionTable one =
                    PARQUET.between(milliseconds(stored), milliseconds(stored), false);
            assertThat(ZoneSamples.shift(stored, all))
                    .isEqualTo(ZoneSamples.shift(stored, one))
                    .isEqualTo(flinks);
        }
    }

    @Test
    void needsNoSearchBetweenTwoChangesOfClocks() {
        zone.set("America/New_York");
        long june = milliseconds(LocalDateTime.parse("2026-06-01T00:00"));
        long july = milliseconds(LocalDateTime.parse("2026-07-01T00:00"));
        assertThat(PARQUET.between(june, july, false))
                .isEqualTo(TransitionTable.constant(-4 * 3_600_000));
        assertThat(new ReadZoneShift.Orc("Asia/Shanghai").between(june, july, true).isZero())
                .isTrue();
    }

    @Test
    void declinesTheJulianCalendarAndYearsPastTheTable() {
        assertThat(PARQUET.between(0, Long.MAX_VALUE, false).isZero()).isTrue();
        zone.set("Europe/Berlin");
        assertThat(
                        new ReadZoneShift.Parquet(true)
                                .between(Long.MIN_VALUE, Long.MAX_VALUE, false)
                                .isZero())
                .isTrue();
        assertThatThrownBy(() -> PARQUET.between(0, ZoneOffsets.END, false))
                .isInstanceOf(DeclinedException.class)
                .hasMessageContaining("1583 to 9999");
        assertThatThrownBy(() -> PARQUET.between(ZoneOffsets.startOf(1582), 0, false))
                .isInstanceOf(DeclinedException.class);
    }

    /** Java 17 puts the clocks of Gaza back for one millisecond. Later versions do not. */
    @Test
    void declinesAnOffsetThatLastsAMillisecond() {
        zone.set("Asia/Gaza");
        long instant = milliseconds(LocalDateTime.parse("2037-10-09T23:00"));
        assertThat(PARQUET.between(0, ZoneOffsets.startOf(2037), false).isConstant()).isFalse();
        assumeThat(TimeZone.getDefault().getOffset(instant))
                .isNotEqualTo(TimeZone.getDefault().getOffset(instant + 1));
        assertThatThrownBy(() -> PARQUET.between(0, instant, false))
                .isInstanceOf(DeclinedException.class)
                .hasMessageContaining("Asia/Gaza");
    }

    @Test
    void declinesAZoneThatHasOtherRulesThanItsName() {
        TimeZone.setDefault(new SimpleTimeZone(0, "UTC"));
        assertThat(PARQUET.between(0, 0, false).isZero()).isTrue();
        TimeZone.setDefault(new SimpleTimeZone(3_600_000, "Europe/Berlin"));
        assertThatThrownBy(() -> PARQUET.between(0, 0, false))
                .isInstanceOf(DeclinedException.class)
                .hasMessageContaining("Europe/Berlin");
    }
}
