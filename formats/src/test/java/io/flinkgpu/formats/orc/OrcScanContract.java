package io.flinkgpu.formats.orc;

import static io.flinkgpu.formats.scan.TestTables.comparable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.TableWithDeletes;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.time.ZoneSamples;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SimpleTimeZone;
import java.util.TimeZone;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A scan with a decoder gives the rows of Flink's reader. */
abstract class OrcScanContract {
    static final RowType ALL =
            TestTables.rowType(
                    "b BOOLEAN, t TINYINT, h SMALLINT, i INT, l BIGINT, f FLOAT, x DOUBLE, s STRING, few STRING, y BYTES, m5 DECIMAL(5, 2), m18 DECIMAL(18, 4), m38 DECIMAL(38, 10), d DATE, ts TIMESTAMP(9), nothing INT");

    @TempDir Path folder;
    TestContext context;
    private final TimeZone zone = TimeZone.getDefault();

    abstract TestContext newContext();

    abstract FileScan.Reader open(OrcScan scan);

    /** The rows that the decoder has given, out of this many that were read. */
    abstract long decodedRows(long read);

    @BeforeEach
    void openContext() {
        context = newContext();
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    }

    @AfterEach
    void checkLeaks() {
        TimeZone.setDefault(zone);
        if (context != null) {
            context.close();
        }
    }

    static List<String> columns() {
        return ALL.getFieldNames();
    }

    @ParameterizedTest
    @MethodSource("columns")
    void decodesColumn(String name) throws IOException {
        write("a", 6000, "stripe.size=1");
        assertRows(scan(ALL, List.of(name)), 6000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"NONE", "ZLIB", "SNAPPY", "LZ4"})
    void decodesStripesOfManyFilesTogether(String codec) throws IOException {
        for (int file = 0; file < 4; file++) {
            write("part" + file, file * 400, "compress=" + codec);
        }
        write("other", 100, "compress=ZLIB", "compress.size=512", "write.format=0.11");
        Files.createFile(folder.resolve("empty"));
        context.failAllocations(1, 0.2);
        assertRows(scan(ALL, List.of("ts", "s", "m38", "i", "few")), 2500);
    }

    @Test
    void decodesALongStripe() throws IOException {
        write("a", 25_000);
        assertRows(scan(ALL, List.of("b", "ts", "m18")), 25_000);
    }

    @Test
    void widensIntegersAndFillsMissingColumns() throws IOException {
        write("a", 50);
        RowType declared =
                TestTables.rowType("absent STRING, i BIGINT, S STRING, m5 DECIMAL(30, 2)");
        assertRows(scan(declared, declared.getFieldNames()), 50);
        assertThat(read(scan(declared, List.of("absent"))))
                .hasSize(50)
                .containsOnly(Arrays.asList(null, "a"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"x STRING", "m5 DECIMAL(5, 1)", "l INT", "s VARCHAR(3)"})
    void leavesConversionsToFlink(String declaration) throws IOException {
        write("a", 50);
        RowType declared = TestTables.rowType(declaration);
        assertRows(scan(declared, declared.getFieldNames()), 0);
    }

    /**
     * One scan reads files that were written in the JVM's zone, in UTC, and east and west of it.
     */
    @ParameterizedTest
    @MethodSource(ZoneSamples.ZONES)
    void decodesTimestampsOfAnyZones(String reader) throws IOException {
        RowType type = TestTables.rowType("ts TIMESTAMP(9), id INT, recent TIMESTAMP(3)");
        long rows = 0;
        for (String writer :
                new TreeSet<>(List.of(reader, "UTC", "Australia/Lord_Howe", "America/St_Johns"))) {
            TimeZone.setDefault(TimeZone.getTimeZone(writer));
            List<LocalDateTime> times = ZoneSamples.times(1584, 9999, writer, reader);
            TestTables.write(
                    folder.resolve("from" + rows),
                    type,
                    TestTables.options("orc"),
                    IntStream.range(0, times.size())
                            .mapToObj(
                                    n ->
                                            Arrays.<Object>asList(
                                                    n % 11 == 0
                                                            ? null
                                                            : times.get(n).plusNanos(n % 2),
                                                    n,
                                                    LocalDateTime.of(2026, 6, 1, 0, 0)
                                                            .plusSeconds(n)))
                            .toList());
            rows += times.size();
        }
        TimeZone.setDefault(TimeZone.getTimeZone(reader));
        assertRows(scan(type, type.getFieldNames()), rows);
    }

    /** Hive's CONCATENATE makes such files. */
    @Test
    void decodesStripesOfDifferentZonesInOneFile(@TempDir Path parts) throws IOException {
        RowType type = TestTables.rowType("ts TIMESTAMP(9)");
        List<org.apache.hadoop.fs.Path> files = new ArrayList<>();
        for (String writer : List.of("Asia/Shanghai", "America/New_York", "Australia/Lord_Howe")) {
            TimeZone.setDefault(TimeZone.getTimeZone(writer));
            Path part = parts.resolve("part" + files.size());
            TestTables.write(
                    part,
                    type,
                    TestTables.options("orc"),
                    List.of(
                            List.of(LocalDateTime.of(2026, 1, 1, 0, 0)),
                            List.of(LocalDateTime.of(2026, 7, 1, 0, 0))));
            files.add(new org.apache.hadoop.fs.Path(part.toUri()));
        }
        org.apache.orc.OrcFile.mergeFiles(
                new org.apache.hadoop.fs.Path(folder.resolve("merged").toUri()),
                org.apache.orc.OrcFile.writerOptions(new Configuration(false)),
                files);
        TimeZone.setDefault(TimeZone.getTimeZone("Europe/Berlin"));
        assertRows(scan(type, List.of("ts")), 6);
    }

    /** Flink's reader takes a stripe that names no zone for one of the JVM's. */
    @Test
    void decodesTimestampsOfAnUnnamedZone() throws IOException {
        TimeZone.setDefault(new SimpleTimeZone(0, ""));
        write("a", 500);
        TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
        assertRows(scan(ALL, List.of("ts")), 500);
    }

    @Test
    void leavesTheJulianCalendarToFlink() throws IOException {
        RowType type = TestTables.rowType("ts TIMESTAMP(9)");
        TestTables.write(
                folder.resolve("a"),
                type,
                TestTables.options("orc"),
                List.of(List.of(LocalDateTime.parse("1000-01-01T00:00"))));
        assertRows(scan(type, List.of("ts")), 0);
    }

    @Test
    void namesATruncatedOrForeignFile() throws IOException {
        write("whole", 500);
        byte[] whole = Files.readAllBytes(folder.resolve("whole"));
        for (int cut = 1; cut < 40; cut++) {
            Path file =
                    Files.write(
                            folder.resolve("cut" + cut),
                            Arrays.copyOf(whole, cut % 2 == 0 ? whole.length - cut : cut * cut));
            assertThatThrownBy(() -> read(scan(ALL, List.of("i"))))
                    .isInstanceOf(FileReadException.class)
                    .hasMessageContainingAll(file.toString(), "truncated");
            Files.delete(file);
        }
    }

    /** An option for reading leaves the file to Flink's reader. */
    @ParameterizedTest
    @CsvSource({
        "i, compress, true",
        "i, force.positional.evolution.level, false",
        ", compress, false"
    })
    void leavesOutTheRowsThatItsTableHasDeleted(String column, String option, boolean decoded)
            throws IOException {
        write("a", 11_000, "stripe.size=1");
        FlinkFormatScan all = scan(ALL, column == null ? List.of() : List.of(column)).stock();
        TableWithDeletes table = TableWithDeletes.random(all.table(), 11_000);
        FlinkFormatScan stock =
                new FlinkFormatScan(
                        table, all.columns(), all.fileType(), all.parsed(), all.format());
        assertThat(read(new OrcScan(stock, Map.of(option, ""), StripeFilter.NONE)))
                .isEqualTo(table.remaining(TestTables.stockRows(all)));
        if (column != null) {
            assertThat(decodedRows(11_000)).isEqualTo(decoded ? 11_000 : 0);
        }
    }

    void write(String name, int rows, String... options) throws IOException {
        TestTables.write(
                folder.resolve(name),
                ALL,
                TestTables.options("orc", options),
                IntStream.range(0, rows).mapToObj(OrcScanContract::row).toList());
    }

    private static List<Object> row(int n) {
        long noise = n * 0x9e3779b97f4a7c15L;
        List<Object> row =
                Arrays.asList(
                        n % 3 == 0,
                        (byte) n,
                        (short) noise,
                        n - 7,
                        noise,
                        n % 50 == 0 ? Float.NaN : n / -7f,
                        n / -3.0,
                        "é" + noise,
                        n % 5 == 0 ? "" : "kind " + n % 5,
                        new byte[] {(byte) n, -1},
                        BigDecimal.valueOf(n % 99_999 - 500, 2),
                        BigDecimal.valueOf(noise / 10, 4),
                        new BigDecimal(
                                BigInteger.valueOf(noise).multiply(BigInteger.TEN.pow(n % 19)), 10),
                        LocalDate.ofEpochDay(n * 9L - 9000),
                        LocalDateTime.ofEpochSecond(
                                n * 100_003L,
                                (int) Math.floorMod(noise, 1_000_000_000L),
                                ZoneOffset.UTC),
                        null);
        row.set(n % row.size(), null);
        return row;
    }

    OrcScan scan(RowType declared, List<String> read) {
        return new OrcScan(
                TestTables.scan(folder, declared, read, TestTables.options("orc")),
                Map.of(),
                StripeFilter.NONE);
    }

    void assertRows(OrcScan scan, long decoded) throws IOException {
        List<String> rows = comparable(read(scan));
        List<String> expected = comparable(TestTables.stockRows(scan.stock()));
        assertThat(rows).isNotEmpty().hasSameSizeAs(expected);
        for (int i = 0; i < rows.size(); i++) {
            assertThat(rows.get(i)).isEqualTo(expected.get(i));
        }
        assertThat(decodedRows(rows.size()))
                .as("rows that the decoder gave; the log tells why others were left to Flink")
                .isEqualTo(decoded);
    }

    private List<List<Object>> read(OrcScan scan) {
        return TestTables.read(scan, open(scan), context);
    }
}
