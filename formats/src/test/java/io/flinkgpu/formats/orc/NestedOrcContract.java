package io.flinkgpu.formats.orc;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.NestedTables;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.time.DefaultZone;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A scan with a decoder gives the rows, arrays and maps of Flink's reader. */
abstract class NestedOrcContract {
    private static final RowType STORED =
            TestTables.rowType(
                    "r ROW<a INT, b STRING, c ROW<x BIGINT, y STRING>>, l ARRAY<ROW<a INT, b STRING>>, m MAP<STRING, ROW<a INT, b ARRAY<STRING>>>");

    @TempDir Path folder;
    TestContext context;
    private final DefaultZone zone = new DefaultZone("UTC");

    abstract TestContext newContext();

    abstract FileScan.Reader open(OrcScan scan);

    /** The rows that the decoder has given, out of this many that were read. */
    abstract long decodedRows(long read);

    @BeforeEach
    void openContext() {
        context = newContext();
    }

    @AfterEach
    void checkLeaks() {
        zone.close();
        if (context != null) {
            context.close();
        }
    }

    /** Stripes that are long, short, without NULLs and all NULL are decoded together. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void decodesRandomTypes(int seed) throws IOException {
        List<SampleType> leaves = new ArrayList<>(NestedTables.COMMON_LEAVES);
        leaves.add(SampleType.BYTES);
        RandomNested random = new RandomNested(seed, leaves, true);
        RowType type = NestedTables.type(random, 6, NestedTables::fitsOrc);
        Configuration options =
                TestTables.options(
                        "orc", "stripe.size=1", seed % 2 == 0 ? "compress=NONE" : "compress=ZLIB");
        int[] sizes = {seed == 1 ? 11_000 : 1200, 1, 1, 2, 37};
        for (int i = 0; i < sizes.length; i++) {
            TestTables.writeInternal(
                    folder.resolve("part" + i),
                    type,
                    options,
                    random.rows(type.getChildren(), sizes[i]));
        }
        TestTables.writeInternal(
                folder.resolve("part2n"),
                type,
                options,
                List.of(new GenericRowData(type.getFieldCount())));

        assertRows(type, true);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{'r': {}, 'l': [], 'm': {}}",
                "{'r': {'c': {}}, 'l': [null], 'm': {'': null}}",
                "{'l': [{}], 'm': {'k': {'b': []}}}"
            })
    void decodesLevelsWithoutValues(String row) throws IOException {
        write("a", STORED, NestedTables.parse(STORED, Collections.nCopies(3, row)));

        assertRows(STORED, true);
    }

    @Test
    void decodesADictionaryOfMoreWordsThanRows() throws IOException {
        RowType type = TestTables.rowType("words ARRAY<STRING>");
        String words =
                IntStream.range(0, 100)
                        .mapToObj(n -> "'w" + n % 9 + "'")
                        .collect(Collectors.joining(","));
        write("a", type, NestedTables.parse(type, List.of("{'words': [" + words + "]}")));

        assertRows(type, true);
    }

    @Test
    void decodesNullKeys() throws IOException {
        RowType type = TestTables.rowType("m MAP<STRING, INT>");
        write(
                "a",
                type,
                List.of(GenericRowData.of(new GenericMapData(Collections.singletonMap(null, 1)))));

        assertRows(type, true);
    }

    @Test
    void findsFieldsByTheirExactNames() throws IOException {
        writeStored();

        assertRows(
                TestTables.rowType(
                        "r ROW<c ROW<y STRING, z ARRAY<INT>>, A INT, a BIGINT>, absent ARRAY<ROW<a INT>>, l ARRAY<ROW<n ROW<i INT>, b STRING>>"),
                true);
    }

    @ParameterizedTest
    @ValueSource(strings = {"r ROW<a STRING>", "l ARRAY<ROW<a DOUBLE>>", "r ROW<other INT>"})
    void leavesConversionsAndUnknownRowsToFlink(String declaration) throws IOException {
        writeStored();

        assertRows(TestTables.rowType(declaration), false);
    }

    @Test
    void readsOnlyTheUsedFields() throws IOException {
        writeStored();
        RowType declared =
                TestTables.rowType(
                        "r ROW<a INT, added INT, b STRING>, l ARRAY<ROW<a INT, b STRING>>, m MAP<STRING, ROW<a INT, b ARRAY<STRING>>>");
        RowType used =
                TestTables.rowType(
                        "r ROW<added INT>, l ARRAY<ROW<b STRING>>, m MAP<STRING, ROW<a INT>>");

        List<List<Object>> rows = read(NestedTables.using(stock(declared), used));

        // A row whose used field the file lacks is read through its first one.
        RowType masked =
                TestTables.rowType(
                        "r ROW<a INT, added INT, unread STRING>, l ARRAY<ROW<unread INT, b STRING>>, m MAP<STRING, ROW<a INT, unread ARRAY<STRING>>>");
        NestedTables.assertSame(declared, rows, NestedTables.stockRows(stock(masked)));
    }

    /** The stand-in for cuDF moves no timestamp between zones. */
    void assertTimestamps() throws IOException {
        zone.set("America/New_York");
        write("a", NestedTables.TIMESTAMPS, NestedTables.timestampRows());
        zone.set("Australia/Lord_Howe");

        assertRows(NestedTables.TIMESTAMPS, true);
    }

    private void writeStored() throws IOException {
        write("a", STORED, new RandomNested(1).rows(STORED.getChildren(), 200));
    }

    private void write(String name, RowType type, List<RowData> rows) throws IOException {
        TestTables.writeInternal(folder.resolve(name), type, TestTables.options("orc"), rows);
    }

    private FlinkFormatScan stock(RowType declared) {
        return TestTables.scan(
                folder, declared, declared.getFieldNames(), TestTables.options("orc"));
    }

    private List<List<Object>> read(FlinkFormatScan stock) {
        OrcScan scan = new OrcScan(stock, Map.of(), StripeFilter.NONE);
        return NestedTables.read(scan, open(scan), context);
    }

    private void assertRows(RowType declared, boolean decoded) throws IOException {
        List<List<Object>> rows = read(stock(declared));

        assertThat(rows).isNotEmpty();
        NestedTables.assertSame(declared, rows, NestedTables.stockRows(stock(declared)));
        assertThat(decodedRows(rows.size()))
                .as(
                        "rows of %s that the decoder gave; the log tells why others were left to Flink",
                        declared)
                .isEqualTo(decoded ? rows.size() : 0);
    }
}
