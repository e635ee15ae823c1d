package io.flinkgpu.formats.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.time.ZoneSamples;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.testing.TestBatches;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Flink reads the same timestamps from cuDF's files as from its own. */
@Tag("gpu")
class CudfTimestampWritingTest extends CudfWritingHarness {
    private static final RowType TYPE =
            TestTables.rowType("ts TIMESTAMP(9), recent TIMESTAMP(6), nothing TIMESTAMP(3)");
    private static final LocalDateTime FIRST_FRACTION = LocalDateTime.parse("1970-01-02T00:00");

    @ParameterizedTest
    @MethodSource(ZoneSamples.ZONES)
    void writesParquet(String id) throws IOException {
        compare(id, TestTables.options("parquet"), ZoneSamples.times(1584, 9999, id));
    }

    @Test
    void writesParquetInUtcIfTheTableSaysSo() throws IOException {
        String id = "America/New_York";
        compare(
                id,
                TestTables.options("parquet", "utc-timezone=true"),
                ZoneSamples.times(1584, 9999, id));
    }

    @ParameterizedTest
    @MethodSource(ZoneSamples.ZONES)
    void writesOrc(String id) throws IOException {
        compare(
                id,
                TestTables.options("orc"),
                ZoneSamples.times(1678, 2261, id).stream()
                        .map(time -> time.plusNanos(time.getSecond() % 2))
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({
        "parquet, 1970-01-01T07:00:00.5, fraction",
        "parquet, 2000-01-01T00:00:00.000000001, microsecond",
        "parquet, 1582-01-01T00:00, 1583 to 9999",
        "orc, 1969-12-31T23:59:58.5, fraction",
        "orc, 1970-01-01T07:59:59.5, fraction",
        "orc, 2262-01-01T00:00, 1678 to 2261"
    })
    void declines(String format, LocalDateTime time, String reason) {
        zone.set("Asia/Shanghai");
        assertThatThrownBy(
                        () ->
                                encode(
                                        TestTables.options(format),
                                        List.of(
                                                Arrays.asList(FIRST_FRACTION, null, null),
                                                Arrays.asList(time, null, null))))
                .isInstanceOf(DeclinedException.class)
                .hasMessageContaining(reason);
    }

    private void compare(String id, Configuration options, List<LocalDateTime> times)
            throws IOException {
        zone.set(id);
        List<List<Object>> rows =
                IntStream.range(0, times.size()).mapToObj(n -> row(times.get(n), n)).toList();
        Path flinks = folder.resolve("flinks");
        TestTables.write(flinks, TYPE, options, rows);
        Path ours = Files.write(folder.resolve("ours"), encode(options, rows));
        for (String reader : List.of(id, "UTC")) {
            zone.set(reader);
            List<List<Object>> expected = read(flinks, options);
            List<List<Object>> actual = read(ours, options);
            assertThat(actual).hasSameSizeAs(rows);
            for (int i = 0; i < rows.size(); i++) {
                assertThat(actual.get(i))
                        .as("%s, read in %s", rows.get(i), reader)
                        .isEqualTo(expected.get(i));
            }
        }
    }

    private static List<Object> row(LocalDateTime time, int n) {
        return Arrays.asList(
                n % 11 == 0 ? null : time.isBefore(FIRST_FRACTION) ? time.withNano(0) : time,
                LocalDateTime.of(2026, 6, 1, 0, 0).plusNanos(n * 1_001_001_000L),
                null);
    }

    private byte[] encode(Configuration options, List<List<Object>> rows) {
        try (Batch batch = TestBatches.of(context.engine(), TYPE.getChildren(), rows)) {
            return EncodedFiles.encode(context.engine(), options, TYPE, batch);
        }
    }

    private static List<List<Object>> read(Path file, Configuration options) throws IOException {
        return TestTables.stockRows(TestTables.scan(file, TYPE, TYPE.getFieldNames(), options))
                .stream()
                .map(row -> row.subList(0, TYPE.getFieldCount()))
                .toList();
    }
}
