package io.flinkgpu.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.SampleType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.TimeZone;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the scan gives for rows, arrays and maps. */
abstract class ParquetNestingContract extends ParquetScanHarness {
    private static final int ROWS = 250;
    private static final String PAIR = "required binary s; optional int32 n;";
    private static final String STRINGS =
            "optional group a (LIST) {repeated group list {optional binary element;}}";

    /** Those that Flink's format stores. It cannot read back its own timestamps before 1970. */
    private static final List<SampleType> LEAVES =
            RandomNested.LEAVES.stream()
                    .filter(
                            leaf ->
                                    ScanColumn.isScalar(leaf.type())
                                            && !leaf.type().is(LogicalTypeFamily.TIMESTAMP))
                    .toList();

    /** Flink fails on some valid files, such as those with rows in arrays of arrays. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
    void readsRandomTypesThatFlinkWrote(int seed) throws IOException {
        RandomNested random = new RandomNested(seed, LEAVES, true);
        List<LogicalType> types = random.types(4);
        RowType type = RowType.of(types.toArray(LogicalType[]::new));
        List<RowData> rows = random.rows(types, seed == 0 ? 1 : ROWS);
        TestTables.writeInternal(
                folder.resolve("a"),
                type,
                TestTables.options("parquet", "page.size=512", "writer.version=v" + (seed % 2 + 1)),
                rows);
        List<ScanColumn> columns =
                type.getFields().stream()
                        .map(
                                field ->
                                        new ScanColumn(
                                                field.getName(),
                                                field.getType(),
                                                ScanColumn.Origin.FILE))
                        .toList();
        List<List<Object>> read =
                readNested(
                        new ParquetScan(
                                Fixture.table(folder), columns, RowGroupFilter.NONE, false));
        for (int i = 0; i < columns.size(); i++) {
            int column = i;
            List<Object> expected;
            try {
                expected =
                        stockRows(
                                        new ParquetScan(
                                                Fixture.table(folder),
                                                List.of(columns.get(i)),
                                                RowGroupFilter.NONE,
                                                false))
                                .stream()
                                .map(row -> row.get(0))
                                .toList();
            } catch (IndexOutOfBoundsException
                    | ClassCastException
                    | IllegalArgumentException refused) {
                expected =
                        RandomNested.plainRows(types, rows).stream()
                                .map(row -> row.get(column))
                                .toList();
            }
            assertThat(read.stream().map(row -> row.get(column)).toList())
                    .as("%s", types.get(i))
                    .isEqualTo(expected);
        }
        assertLeftToFlink(0);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            ARRAY<INT> | optional group a (LIST) {repeated int32 array;}
            ARRAY<STRING> | required group a (LIST) {repeated binary a_tuple;}
            ARRAY<BIGINT> | optional group a (LIST) {repeated group bag {optional int64 array_element;}}
            ARRAY<ARRAY<INT>> | optional group a (LIST) {repeated group array (LIST) {repeated int32 array;}}
            MAP<STRING, INT> | optional group a (MAP) {repeated group map (MAP_KEY_VALUE) {required binary key; optional int32 value;}}
            MAP<STRING, DOUBLE> | optional group a (MAP_KEY_VALUE) {repeated group map {required binary k; required double v;}}
            MAP<STRING, INT> | optional group a (MAP) {repeated group map {optional binary key; optional int32 value;}}
            ROW<s STRING, n INT, b BOOLEAN> | optional group a {required binary s; required int32 n; required boolean b;}
            ROW<s STRING, t STRING> | required group a {required binary s; optional binary t;}
            ROW<T STRING, S STRING> | optional group a {optional binary s; optional binary t; optional int32 n;}
            ROW<r ROW<q ROW<s STRING>>, n INT> | optional group a {required group r {optional group q {required binary s;}} optional int32 n;}
            ROW<l ARRAY<STRING>, n INT> | optional group a {required group l (LIST) {repeated group list {required binary element;}} required int32 n;}
            ARRAY<ROW<s STRING, n INT>> | optional group a (LIST) {repeated group list {optional group element {required binary s; optional int32 n;}}}
            ROW<d DECIMAL(5, 1), t TINYINT, e DATE> | optional group a {required int32 d (DECIMAL(5,2)); optional int32 t; optional int32 e (DATE);}
            """)
    void readsEveryLayoutAsFlinkDoes(String type, String field) throws IOException {
        new Fixture(field).writeRandom(folder.resolve("a"), ROWS, 9);
        assertNestedRows(Fixture.scan(folder, "a " + type));
    }

    @ParameterizedTest
    @ValueSource(strings = {"array", "a_tuple", "element"})
    void readsOldListsOfRowsThatFlinkRefuses(String name) throws IOException {
        Path old =
                new Fixture("optional group a (LIST) {repeated group " + name + " {" + PAIR + "}}")
                        .writeRandom(folder.resolve("old"), ROWS, 9);
        Path standard =
                new Fixture(
                                "optional group a (LIST) {repeated group list {required group element {"
                                        + PAIR
                                        + "}}}")
                        .writeRandom(folder.resolve("standard"), ROWS, 9);
        String declaration = "a ARRAY<ROW<s STRING, n INT>>";
        assertThat(readNested(Fixture.scan(old, declaration)))
                .isEqualTo(stockRows(Fixture.scan(standard, declaration)));
        assertLeftToFlink(0);
    }

    @Test
    void leavesARepeatedFieldOutsideAListToFlink() throws IOException {
        new Fixture("repeated int32 a;").writeRandom(folder.resolve("a"), ROWS, 9);
        ParquetScan scan = Fixture.scan(folder, "a ARRAY<INT>");
        assertThat(readNested(scan)).isEqualTo(stockRows(scan));
        assertLeftToFlink(ROWS);
    }

    @Test
    void readsFilesOfSeveralLayoutsAndWithoutTheColumn() throws IOException {
        new Fixture("required int32 id;" + STRINGS).writeRandom(folder.resolve("a"), ROWS, 9);
        new Fixture("required int32 id; optional group a (LIST) {repeated binary array;}")
                .writeRandom(folder.resolve("b"), ROWS, 9);
        new Fixture("required int32 id;").writeRandom(folder.resolve("c"), ROWS, 9);
        assertNestedRows(Fixture.scan(folder, "id INT, a ARRAY<STRING>"));
    }

    @Test
    void readsColumnsWithoutAnyValue() throws IOException {
        String inner =
                "optional group element (LIST) {repeated group list {optional int96 element;}}";
        new Fixture(
                        STRINGS
                                + "optional group b (LIST) {repeated group list {"
                                + inner
                                + "}} optional group r {"
                                + PAIR
                                + "}")
                .write(folder.resolve("a"), ROWS, row -> List.of());
        assertNestedRows(
                Fixture.scan(
                        folder,
                        "a ARRAY<STRING>, b ARRAY<ARRAY<TIMESTAMP(9)>>, r ROW<s STRING, n INT>"));
    }

    @Test
    void shiftsTimestampsInsideByTheZone() throws IOException {
        new Fixture(
                        "optional group a (LIST) {repeated int96 array;} optional group r {optional int32 n; required int96 t;}")
                .writeRandom(folder.resolve("a"), ROWS, 9);
        TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
        assertNestedRows(
                Fixture.scan(folder, "a ARRAY<TIMESTAMP(9)>, r ROW<n INT, t TIMESTAMP(6)>"));
    }

    @Test
    void givesNullForFieldsThatAreNotUsed() throws IOException {
        new Fixture(
                        "optional group a (LIST) {repeated group list {optional group element {"
                                + STRINGS
                                + PAIR
                                + "}}}")
                .writeRandom(folder.resolve("a"), ROWS, 9);
        String declaration = "a ARRAY<ROW<a ARRAY<STRING>, s STRING, n INT>>";
        List<List<Object>> expected =
                stockRows(Fixture.scan(folder, declaration)).stream()
                        .map(
                                row ->
                                        Collections.<Object>singletonList(
                                                row.get(0) instanceof List<?> elements
                                                        ? elements.stream()
                                                                .map(
                                                                        element ->
                                                                                element
                                                                                                instanceof
                                                                                                List<
                                                                                                                ?>
                                                                                                        fields
                                                                                        ? Arrays
                                                                                                .asList(
                                                                                                        null,
                                                                                                        fields
                                                                                                                .get(
                                                                                                                        1),
                                                                                                        null)
                                                                                        : null)
                                                                .toList()
                                                        : null))
                        .toList();
        assertThat(readNested(using(declaration, "a ARRAY<ROW<s STRING>>"))).isEqualTo(expected);
        assertLeftToFlink(0);
    }

    @Test
    void namesAColumnThatLacksAField() throws IOException {
        Path file =
                new Fixture("optional group r {" + PAIR + "}")
                        .writeRandom(folder.resolve("a"), 1, 9);
        assertFails(
                Fixture.scan(folder, "r ROW<s STRING, other INT>"),
                file.toString(),
                "column r is declared");
        assertFails(
                Fixture.scan(folder, "r ROW<s STRING, n BIGINT>"),
                file.toString(),
                "column r is declared");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void readsLargeNestedPages(boolean secondVersion) throws IOException {
        writeLargeNestedPages(secondVersion);
        assertNestedRows(Fixture.scan(folder, "a ARRAY<STRING>, r ROW<s STRING, n INT>"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void readsPagesOfManyDictionaryIndices(boolean secondVersion) throws IOException {
        Fixture fixture =
                new Fixture(STRINGS + "optional group r {" + PAIR + "}")
                        .codec(CompressionCodecName.ZSTD)
                        .pageBytes(1 << 30)
                        .inPages(1 << 20);
        (secondVersion ? fixture.secondVersion() : fixture)
                .writeRandom(folder.resolve("a"), 200_003, 9);
        assertNestedRows(Fixture.scan(folder, "a ARRAY<STRING>, r ROW<s STRING, n INT>"));
    }

    void writeLargeNestedPages(boolean secondVersion) throws IOException {
        Fixture fixture =
                new Fixture(STRINGS + "optional group r {" + PAIR + "}")
                        .codec(CompressionCodecName.ZSTD)
                        .dictionaryBytes(0)
                        .inPages(1 << 20);
        (secondVersion ? fixture.secondVersion() : fixture)
                .writeRandom(folder.resolve("a"), 5001, 1400);
    }

    @Test
    void keepsListsWithTheirRowsWherePagesAreSkipped() throws IOException {
        new Fixture("required int32 id;" + STRINGS + "optional group r {" + PAIR + "}")
                .inPages()
                .writeRandom(folder.resolve("a"), 600, 9);
        ParquetScan whole = Fixture.scan(folder, "a ARRAY<STRING>, id INT, r ROW<s STRING, n INT>");
        Expression filter =
                new Expression.Call(
                        "=",
                        List.of(
                                new Expression.ColumnReference(1, new IntType()),
                                new Literal(100L, new IntType())),
                        new BooleanType());
        ParquetScan scan =
                new ParquetScan(
                        whole.table(),
                        whole.columns(),
                        new RowGroupFilter(whole.columns(), List.of(filter)),
                        false);
        List<List<Object>> all = stockRows(whole);
        assertThat(readNested(scan)).isEqualTo(decodes() ? all.subList(90, 120) : all);
        assertLeftToFlink(0);
    }

    /** A scan of one column, of which the query uses only a part. */
    ParquetScan using(String declaration, String used) {
        ScanColumn column = Fixture.columns(declaration).get(0);
        return new ParquetScan(
                Fixture.table(folder),
                List.of(
                        new ScanColumn(
                                column.name(),
                                column.type(),
                                column.origin(),
                                null,
                                Fixture.columns(used).get(0).type(),
                                1)),
                RowGroupFilter.NONE,
                false);
    }

    void assertNestedRows(ParquetScan scan) throws IOException {
        assertThat(readNested(scan)).isNotEmpty().isEqualTo(stockRows(scan));
        assertLeftToFlink(0);
    }

    List<List<Object>> readNested(ParquetScan scan) {
        return read(scan, scan.listParts(), RandomNested::plainRows);
    }
}
