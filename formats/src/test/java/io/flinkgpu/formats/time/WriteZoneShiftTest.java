package io.flinkgpu.formats.time;

import static io.flinkgpu.formats.time.ZoneSamples.milliseconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.runtime.time.ZoneOffsets;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Flink's writer in UTC stands in for cuDF's, which has no other zone. */
class WriteZoneShiftTest {
    private static final RowType TYPE = TestTables.rowType("ts TIMESTAMP(9)");

    @TempDir Path folder;
    private final DefaultZone zone = new DefaultZone("UTC");

    @AfterEach
    void restoreZone() {
        zone.close();
    }

    @ParameterizedTest
    @MethodSource(ZoneSamples.ZONES)
    void storesTheInstantsOfFlinksParquetWriter(String id) throws IOException {
        zone.set(id);
        WriteZoneShift shift =
                WriteZoneShift.parquet(
                        false, ZoneOffsets.startOf(1583), ZoneOffsets.startOf(10_000) - 1);
        compare("parquet", id, shift, ZoneSamples.times(1583, 9999, id));
    }

    @ParameterizedTest
    @MethodSource(ZoneSamples.ZONES)
    void storesTheLocalTimesOfFlinksOrcWriter(String id) throws IOException {
        zone.set(id);
        WriteZoneShift shift =
                WriteZoneShift.orc(ZoneOffsets.startOf(1678), ZoneOffsets.startOf(2262) - 1);
        compare("orc", id, shift, ZoneSamples.times(1678, 2261, id));
    }

    @Test
    void declinesYearsThatAWriterLacks() {
        long sentinel = milliseconds(LocalDateTime.parse("9999-12-31T23:59:59"));
        assertThatThrownBy(() -> WriteZoneShift.orc(0, sentinel))
                .isInstanceOf(DeclinedException.class)
                .hasMessageContaining("1678 to 2261");
        assertThatThrownBy(() -> WriteZoneShift.parquet(false, ZoneOffsets.startOf(1), sentinel))
                .isInstanceOf(DeclinedException.class)
                .hasMessageContaining("1583 to 9999");
    }

    private void compare(String format, String id, WriteZoneShift shift, List<LocalDateTime> all)
            throws IOException {
        List<LocalDateTime> times =
                all.stream()
                        .filter(
                                time ->
                                        time.getNano() == 0
                                                || shift.refusedFractions().at(milliseconds(time))
                                                        == 0)
                        .toList();
        assertThat(
                        shift.refusedFractions()
                                .between(
                                        milliseconds(LocalDateTime.parse("1970-01-02T00:00")),
                                        ZoneOffsets.END)
                                .isZero())
                .isTrue();
        Path flinks = write(format, "flinks", times);
        zone.set("UTC");
        Path ours =
                write(
                        format,
                        "ours",
                        times.stream()
                                .map(time -> ZoneSamples.shift(time, shift.offsets()))
                                .toList());
        for (String reader : List.of("UTC", id)) {
            zone.set(reader);
            List<Object> expected = read(format, flinks);
            List<Object> actual = read(format, ours);
            for (int i = 0; i < times.size(); i++) {
                assertThat(actual.get(i))
                        .as("%s, read in %s", times.get(i), reader)
                        .isEqualTo(expected.get(i));
            }
        }
    }

    private Path write(String format, String name, List<LocalDateTime> times) throws IOException {
        Path file = folder.resolve(name);
        TestTables.write(
                file,
                TYPE,
                TestTables.options(format),
                times.stream().map(List::<Object>of).toList());
        return file;
    }

    private static List<Object> read(String format, Path file) throws IOException {
        return TestTables.stockRows(
                        TestTables.scan(file, TYPE, List.of("ts"), TestTables.options(format)))
                .stream()
                .map(row -> row.get(0))
                .toList();
    }
}
