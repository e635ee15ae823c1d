package io.flinkgpu.formats.parquet;

import static io.flinkgpu.formats.parquet.Fixture.fixed;
import static io.flinkgpu.formats.parquet.Fixture.int96;
import static io.flinkgpu.formats.parquet.StockReader.comparable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.scan.TableWithDeletes;
import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.formats.table.FileTable;
import io.flinkgpu.formats.time.ZoneSamples;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.Step;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.TimeZone;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the scan gives on any engine, and on cuDF who decodes it. */
abstract class ParquetScanContract extends ParquetPagesContract {
    private static final int ROWS = 250;
    private static final String FIELDS = "required int32 id; optional binary name (STRING);";
    private static final String DECLARATION = "id INT, name STRING";

    static Stream<Arguments> exactColumns() {
        BigInteger nines = BigInteger.TEN.pow(38).subtract(BigInteger.ONE);
        return Stream.of(
                column("boolean v", "BOOLEAN", true, false),
                column("int32 v (INT_8)", "TINYINT", -128, 127, 0),
                column("int32 v", "TINYINT", 70000, -129, 5),
                column("int32 v (UINT_8)", "SMALLINT", 255, 128, 1),
                column("int32 v", "SMALLINT", 70000, -40000, 5),
                column("int32 v (UINT_32)", "INT", -1, Integer.MIN_VALUE, 7),
                column("int64 v (UINT_64)", "BIGINT", -1L, Long.MIN_VALUE, 7L),
                column("int64 v (TIMESTAMP(MICROS,true))", "BIGINT", 1705320000123456L, -1L),
                column("float v", "FLOAT", Float.NaN, -0.0f, 1.5f),
                column("double v", "DOUBLE", Double.NaN, -0.0, Double.NEGATIVE_INFINITY),
                column("int32 v (DATE)", "DATE", -719162, 0, 2932896),
                column("int32 v (TIME(MILLIS,true))", "TIME(3)", 0, 86399999),
                column(
                        "binary v (STRING)",
                        "STRING",
                        "",
                        "caf\u00e9",
                        "\ud83d\ude00",
                        "x".repeat(300)),
                column("binary v", "CHAR(2)", "longer than declared", "a"),
                column("binary v", "BYTES", new byte[] {0, -1, -23}, new byte[0]),
                column("int32 v (DECIMAL(7,2))", "DECIMAL(9,4)", 12345, -1),
                column("int64 v (DECIMAL(15,2))", "DECIMAL(15,2)", 999999999999999L, -1L),
                column("int64 v (DECIMAL(15,2))", "DECIMAL(18,0)", 12345L, -1L),
                column(
                        "fixed_len_byte_array(3) v (DECIMAL(6,2))",
                        "DECIMAL(7,2)",
                        fixed(-999999, 3),
                        fixed(5, 3)),
                column(
                        "fixed_len_byte_array(7) v (DECIMAL(15,2))",
                        "DECIMAL(15,2)",
                        fixed(-1, 7),
                        fixed(1L << 45, 7)),
                column(
                        "fixed_len_byte_array(7) v (DECIMAL(15,2))",
                        "DECIMAL(38,5)",
                        fixed(-1, 7),
                        fixed(1L << 45, 7)),
                column(
                        "fixed_len_byte_array(16) v (DECIMAL(38,2))",
                        "DECIMAL(38,2)",
                        fixed(nines, 16),
                        fixed(nines.negate(), 16)),
                column(
                        "int64 v (TIMESTAMP(MILLIS,true))",
                        "TIMESTAMP(3)",
                        253402300799999L,
                        -1000L),
                column(
                        "int64 v (TIMESTAMP(MICROS,false))",
                        "TIMESTAMP_LTZ(6)",
                        253402300799999999L,
                        1L),
                column("int64 v (TIMESTAMP(NANOS,true))", "TIMESTAMP(3)", 1705320000123456789L, 0L),
                column(
                        "int96 v",
                        "TIMESTAMP(9)",
                        int96("2024-01-15T12:00:00.123456789"),
                        int96("1900-01-01T00:00:00.5")),
                column(
                        "int96 v",
                        "TIMESTAMP(9)",
                        int96("9999-12-31T23:59:59.999999999"),
                        int96("1600-01-01T00:00:00.000000001")));
    }

    static Stream<Arguments> columnsForFlink() {
        return Stream.of(
                column(
                        "fixed_len_byte_array(11) v (DECIMAL(25,2))",
                        "DECIMAL(12,2)",
                        fixed(1L << 30, 11),
                        fixed(-7, 11)),
                column(
                        "fixed_len_byte_array(7) v (DECIMAL(15,2))",
                        "DECIMAL(5,2)",
                        fixed(1L << 40, 7),
                        fixed(-7, 7)),
                column(
                        "binary v (DECIMAL(25,2))",
                        "DECIMAL(25,2)",
                        fixed(-1, 1),
                        fixed(Long.MAX_VALUE, 9)),
                column(
                        "binary v (DECIMAL(30,2))",
                        "DECIMAL(19,2)",
                        fixed(BigInteger.TEN.pow(25), 12),
                        fixed(-7, 1)),
                column("int96 v", "TIMESTAMP(9)", int96("1000-01-01T00:00:00")),
                column("int64 v (TIMESTAMP(MILLIS,true))", "TIMESTAMP(3)", -30610224000000L));
    }

    private static Arguments column(String field, String declared, Object... values) {
        return arguments(field, declared, List.of(values));
    }

    @ParameterizedTest(name = "{0} as {1}")
    @MethodSource("exactColumns")
    void readsColumn(String field, String declared, List<Object> values) throws IOException {
        writeVariants(field, values);
        assertStockRows(Fixture.scan(folder, "v " + declared + ", id INT"), 0);
    }

    @ParameterizedTest(name = "{0} as {1}")
    @MethodSource("columnsForFlink")
    void keepsFlinksQuirks(String field, String declared, List<Object> values) throws IOException {
        writeVariants(field, values);
        assertStockRows(Fixture.scan(folder, "v " + declared + ", id INT"), 3 * ROWS);
    }

    private void writeVariants(String field, List<Object> values) throws IOException {
        IntFunction<List<?>> sparse =
                row -> Arrays.asList(row, row % 7 == 3 ? null : values.get(row % values.size()));
        String optional = "required int32 id; optional " + field + ";";
        new Fixture(optional).write(folder.resolve("dictionary"), ROWS, sparse);
        new Fixture(optional).dictionaryBytes(0).write(folder.resolve("plain"), ROWS, sparse);
        new Fixture("required int32 id; required " + field + ";")
                .write(
                        folder.resolve("required"),
                        ROWS,
                        row -> List.of(row, values.get(row % values.size())));
    }

    @ParameterizedTest
    @EnumSource(names = {"UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW"})
    void readsCodec(CompressionCodecName codec) throws IOException {
        new Fixture(FIELDS)
                .codec(codec)
                .write(folder.resolve("a"), ROWS, ParquetScanContract::person);
        assertStockRows(Fixture.scan(folder, DECLARATION), 0);
    }

    @Test
    void readsDictionaryThatOverflowsIntoPlainPages() throws IOException {
        new Fixture(FIELDS)
                .dictionaryBytes(200)
                .write(folder.resolve("a"), ROWS, row -> List.of(row, "name " + row / 3));
        assertStockRows(Fixture.scan(folder, DECLARATION), 0);
    }

    @Test
    void readsSecondVersionPages() throws IOException {
        new Fixture(FIELDS)
                .secondVersion()
                .write(
                        folder.resolve("a"),
                        200,
                        row -> Arrays.asList(row % 2, row % 5 == 0 ? null : "name"));
        assertStockRows(Fixture.scan(folder, DECLARATION), 0);
    }

    @Test
    void readsNarrowDecimalsFromADictionaryOfBytes() throws IOException {
        new Fixture("required fixed_len_byte_array(7) v (DECIMAL(15,2));")
                .secondVersion()
                .write(folder.resolve("a"), 100, row -> List.of(fixed(-105, 7)));
        assertThat(read(Fixture.scan(folder, "v DECIMAL(15,2)")))
                .hasSize(100)
                .containsOnly(List.of(new BigDecimal("-1.05")));
        assertLeftToFlink(0);
    }

    @ParameterizedTest(name = "utc-timezone {0}")
    @ValueSource(booleans = {true, false})
    void shiftsTimestampsIntoTheZoneOfTheJvm(boolean utc) throws IOException {
        TimeZone.setDefault(TimeZone.getTimeZone("America/Los_Angeles"));
        new Fixture(
                        "required int96 a; required int64 b (TIMESTAMP(MICROS,true)); optional int96 c;")
                .write(
                        folder.resolve("a"),
                        ROWS,
                        row ->
                                Arrays.asList(
                                        int96("2024-11-03T09:30:00.000000001"),
                                        row * 1_000_000_000_001L,
                                        null));
        assertStockRows(
                new ParquetScan(
                        Fixture.table(folder),
                        Fixture.columns("a TIMESTAMP(9), b TIMESTAMP(6), c TIMESTAMP(3)"),
                        RowGroupFilter.NONE,
                        utc),
                0);
    }

    @ParameterizedTest
    @MethodSource(ZoneSamples.ZONES)
    void readsTimestampsOfEveryUnitInAnyZone(String zone) throws IOException {
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        List<LocalDateTime> times = ZoneSamples.times(1583, 9999, zone);
        new Fixture(
                        "optional int96 a; optional int64 ms (TIMESTAMP(MILLIS,true)); optional int64 us (TIMESTAMP(MICROS,false)); optional int64 ns (TIMESTAMP(NANOS,true)); required int96 b;")
                .inPages(1000)
                .write(folder.resolve("a"), times.size(), row -> everyUnit(times.get(row), row));
        assertStockRows(
                Fixture.scan(
                        folder,
                        "a TIMESTAMP(9), ms TIMESTAMP(3), us TIMESTAMP_LTZ(6), ns TIMESTAMP(9), b TIMESTAMP_LTZ(9)"),
                0);
    }

    /** Flink refuses 64 bits that have a fraction of a second before 1970. */
    private static List<?> everyUnit(LocalDateTime time, int row) {
        long seconds = time.toEpochSecond(ZoneOffset.UTC);
        int nanoseconds = seconds < 0 ? 0 : time.getNano() + row % 2;
        return Arrays.asList(
                row % 7 == 3 ? null : int96(time.plusNanos(row % 1000).toString()),
                row % 7 == 4 ? null : seconds * 1000 + nanoseconds / 1_000_000,
                seconds * 1_000_000 + nanoseconds / 1000,
                time.getYear() < 1678 || time.getYear() > 2261
                        ? null
                        : seconds * 1_000_000_000 + nanoseconds,
                int96(time.withYear(1900 + row % 200).toString()));
    }

    @Test
    void fillsMissingColumnsWithNullAndMatchesNamesExactly() throws IOException {
        new Fixture(FIELDS).write(folder.resolve("a"), ROWS, ParquetScanContract::person);
        new Fixture("required binary NAME; required int32 id;")
                .write(folder.resolve("b"), 3, row -> List.of("x", row));
        new Fixture("required int32 other;").write(folder.resolve("c"), 5, List::of);
        new Fixture(FIELDS).write(folder.resolve("empty"), 0, ParquetScanContract::person);
        assertStockRows(
                Fixture.scan(folder, "name STRING, price DECIMAL(20,2), id INT, seen TIMESTAMP(3)"),
                0);
    }

    @Test
    void takesConstantsFromFoldersAndListing() throws IOException {
        Fixture fixture = new Fixture("required int32 id; required binary k;");
        fixture.write(
                folder.resolve("k=a%2Fb/d=2024-02-29/one"), 2, row -> List.of(row, "in file"));
        fixture.write(folder.resolve("k=none/d=1969-12-31/two"), 1, row -> List.of(7, "in file"));
        FileTable table =
                new FileTable(Fixture.table(folder).root(), List.of("k", "d"), null, "none", null);
        ScanColumn key = new ScanColumn("k", VarCharType.STRING_TYPE, ScanColumn.Origin.PARTITION);
        ScanColumn day = new ScanColumn("d", new DateType(), ScanColumn.Origin.PARTITION);
        ScanColumn name =
                new ScanColumn("file.name", VarCharType.STRING_TYPE, ScanColumn.Origin.METADATA);
        ScanColumn id = Fixture.columns("id INT").get(0);

        assertThat(
                        comparable(
                                read(
                                        new ParquetScan(
                                                table,
                                                List.of(key, id, day, name),
                                                RowGroupFilter.NONE,
                                                false))))
                .containsExactly(
                        "[a/b, 0, 2024-02-29, one]",
                        "[a/b, 1, 2024-02-29, one]",
                        "[null, 7, 1969-12-31, two]");
        assertThat(
                        comparable(
                                read(
                                        new ParquetScan(
                                                table, List.of(key), RowGroupFilter.NONE, false))))
                .containsExactly("[a/b]", "[a/b]", "[null]");
        assertLeftToFlink(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"id INT, name STRING", "absent INT"})
    void leavesOutTheRowsThatItsTableHasDeleted(String declaration) throws IOException {
        new Fixture(FIELDS).write(folder.resolve("a"), 650, ParquetScanContract::person);
        ParquetScan scan = Fixture.scan(folder, declaration);
        TableWithDeletes table = TableWithDeletes.random(scan.table(), 650);
        assertThat(read(new ParquetScan(table, scan.columns(), RowGroupFilter.NONE, false)))
                .isEqualTo(table.remaining(StockReader.rows(scan)));
        assertThat(read(new ParquetScan(table, List.of(), RowGroupFilter.NONE, false)))
                .hasSize(650 - table.deleted().cardinality());
        assertLeftToFlink(0);
    }

    @Test
    void findsAColumnByItsFieldId() throws IOException {
        new Fixture("required int32 a = 7; required int32 b = 8;")
                .write(folder.resolve("a"), 2, row -> List.of(row, row + 10));
        List<ScanColumn> columns =
                List.of(
                        new ScanColumn("a", new IntType(), ScanColumn.Origin.FILE, 8),
                        new ScanColumn("b", new IntType(), ScanColumn.Origin.FILE, 9));
        assertThat(
                        read(
                                new ParquetScan(
                                        Fixture.table(folder),
                                        columns,
                                        RowGroupFilter.NONE,
                                        false)))
                .containsExactly(Arrays.asList(10, null), Arrays.asList(11, null));
        assertLeftToFlink(0);
    }

    @Test
    void countsRowsWithoutReadingColumns() throws IOException {
        overwrite(
                new Fixture(FIELDS).write(folder.resolve("a"), ROWS, ParquetScanContract::person),
                4,
                200);
        assertThat(
                        read(
                                new ParquetScan(
                                        Fixture.table(folder),
                                        List.of(),
                                        RowGroupFilter.NONE,
                                        false)))
                .hasSize(ROWS)
                .containsOnly(List.of());
        assertLeftToFlink(0);
    }

    @Test
    void losesNoRowWhenAllocationsFail() throws IOException {
        new Fixture(FIELDS).write(folder.resolve("a"), 1000, ParquetScanContract::person);
        context.failAllocations(1, 0.5);
        assertStockRows(Fixture.scan(folder, DECLARATION + ", absent INT"), 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"id BIGINT", "id DECIMAL(9,2)", "name INT", "absent INT NOT NULL"})
    void refusesDeclarationsThatFlinkRefuses(String declaration) throws IOException {
        new Fixture(FIELDS).write(folder.resolve("people"), 5, ParquetScanContract::person);
        ParquetScan scan = Fixture.scan(folder, declaration);
        assertThatThrownBy(() -> StockReader.rows(scan))
                .isInstanceOfAny(IOException.class, IllegalArgumentException.class);
        assertFails(scan, "people", "column " + declaration.split(" ")[0]);
    }

    @Test
    void readsEncodingsThatFlinkRefuses() throws IOException {
        String fields =
                "optional int32 i; optional int64 l; optional binary s; optional boolean b; optional fixed_len_byte_array(9) m (DECIMAL(20,2));";
        String declaration = "i INT, l BIGINT, s STRING, b BOOLEAN, m DECIMAL(20,2)";
        IntFunction<List<?>> values =
                row ->
                        row % 7 == 3
                                ? List.of()
                                : List.of(
                                        row * row - 50,
                                        Long.MAX_VALUE / (row + 1),
                                        "value " + row,
                                        row % 3 == 0,
                                        Fixture.fixed(-row, 9));
        Path plain = new Fixture(fields).write(folder.resolve("plain"), 250, values);
        ParquetScan scan =
                Fixture.scan(
                        new Fixture(fields)
                                .secondVersion()
                                .dictionaryBytes(0)
                                .write(folder.resolve("delta"), 250, values),
                        declaration);
        assertThatThrownBy(() -> StockReader.rows(scan))
                .isInstanceOf(UnsupportedOperationException.class);
        for (String column : declaration.split(", ")) {
            assertThat(comparable(read(Fixture.scan(folder.resolve("delta"), column))))
                    .hasSize(250)
                    .isEqualTo(comparable(StockReader.rows(Fixture.scan(plain, column))));
            assertLeftToFlink(column.startsWith("m ") ? 250 : 0);
        }
    }

    @Test
    void readsTypesThatFlinkRefuses() throws IOException {
        Path odd =
                new Fixture(
                                "required int64 d (DECIMAL(5,2)); required binary v (DECIMAL(5,2)); required int32 u (INTEGER(32,false));"
                                        + "required int64 w (INTEGER(64,false)); required fixed_len_byte_array(2) f;")
                        .write(
                                folder.resolve("odd"),
                                3,
                                row ->
                                        List.of(
                                                -5L,
                                                Fixture.fixed(-300, 2),
                                                -1,
                                                -1L,
                                                new byte[] {1, -2}));
        Path usual =
                new Fixture(
                                "required int32 d (DECIMAL(5,2)); required int32 v (DECIMAL(5,2)); required int64 u;"
                                        + "required binary w (DECIMAL(20,0)); required binary f;")
                        .write(
                                folder.resolve("usual"),
                                3,
                                row ->
                                        List.of(
                                                -5,
                                                -300,
                                                4294967295L,
                                                new BigInteger("18446744073709551615")
                                                        .toByteArray(),
                                                new byte[] {1, -2}));
        for (String column :
                List.of(
                        "d DECIMAL(5,2)",
                        "v DECIMAL(5,2)",
                        "u BIGINT",
                        "w DECIMAL(20,0)",
                        "f BYTES")) {
            assertThat(comparable(read(Fixture.scan(odd, column))))
                    .as(column)
                    .isEqualTo(comparable(StockReader.rows(Fixture.scan(usual, column))));
        }
    }

    @Test
    void readsFractionsOfSecondsBefore1970() throws IOException {
        Path ticks =
                new Fixture("required int64 t (TIMESTAMP(MICROS,false));")
                        .write(folder.resolve("ticks"), 1, row -> List.of(-1_000_001L));
        Path int96 =
                new Fixture("required int96 t;")
                        .write(
                                folder.resolve("int96"),
                                1,
                                row -> List.of(Fixture.int96("1969-12-31T23:59:58.999999")));
        assertThat(comparable(read(Fixture.scan(ticks, "t TIMESTAMP(6)"))))
                .isEqualTo(comparable(StockReader.rows(Fixture.scan(int96, "t TIMESTAMP(6)"))));
    }

    @Test
    void namesAFileWithCorruptPages() throws IOException {
        overwrite(
                new Fixture("required int32 id;").write(folder.resolve("broken"), 100, List::of),
                4,
                60);
        assertFails(Fixture.scan(folder, "id INT"), "broken", "column id");
    }

    @Test
    void refusesAPageThatClaimsGigabytes() throws IOException {
        Path file =
                new Fixture("required int32 id;").write(folder.resolve("boastful"), 100, List::of);
        byte[] bytes = Files.readAllBytes(file);
        PageHeader header =
                Util.readPageHeader(new ByteArrayInputStream(bytes, 4, bytes.length - 4));
        ByteArrayOutputStream changed = new ByteArrayOutputStream();
        Util.writePageHeader(header.setUncompressed_page_size(Integer.MAX_VALUE), changed);
        System.arraycopy(changed.toByteArray(), 0, bytes, 4, changed.size());
        Files.write(file, bytes);
        assertFails(Fixture.scan(folder, "id INT"), "boastful", "page header does not fit");
    }

    @Test
    void namesAFileThatIsDeletedAfterListing() throws IOException {
        Path file =
                new Fixture(FIELDS)
                        .write(folder.resolve("gone"), ROWS, ParquetScanContract::person);
        ParquetScan scan = Fixture.scan(folder, DECLARATION);
        List<FilePart> parts = scan.listParts();
        Files.delete(file);
        assertThatThrownBy(() -> read(scan, parts))
                .isInstanceOf(FileReadException.class)
                .hasMessageContaining("gone");
    }

    @Test
    void leaksNothingWhenClosedMidway() throws IOException {
        new Fixture(FIELDS).write(folder.resolve("a"), 1000, ParquetScanContract::person);
        ParquetScan scan = Fixture.scan(folder, DECLARATION);
        try (Step<ScanSplit> step = ScanPlan.of(adapt(scan)).reader().create(context)) {
            scan.listParts().forEach(part -> step.add(new ScanSplit(0, List.of(part))));
            try (Batch first = step.next()) {
                assertThat(first.rowCount()).isPositive();
            }
        }
    }
}
