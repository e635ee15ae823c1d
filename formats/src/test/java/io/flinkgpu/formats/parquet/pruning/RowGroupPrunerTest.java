package io.flinkgpu.formats.parquet.pruning;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.parquet.Fixture;
import io.flinkgpu.formats.parquet.ParquetScan;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.parquet.format.ColumnChunk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In every file here, the statistics of the row groups rule none out. */
class RowGroupPrunerTest {
    private static final int GROUPS = 3;
    private static final int RARE_ROW = 150;

    @TempDir Path folder;
    private List<ScanColumn> columns;

    @Test
    void findsAValueInDictionaries() throws IOException {
        write(new Fixture("optional int32 v;"), "v INT", GROUPS, RowGroupPrunerTest::rareFive);
        assertThat(kept(equal(5))).containsExactly(1);
        assertThat(kept(equal(6))).isEmpty();
        assertThat(kept(call("IN", v(), integer(5), integer(6)))).containsExactly(1);
        assertThat(kept(call("OR", equal(5), equal(9)))).containsExactly(0, 1, 2);
        assertThat(kept(call("OR", equal(5), call("NOT", equal(1))))).containsExactly(0, 1, 2);
    }

    @Test
    void readsTheDictionariesOfEachType() throws IOException {
        write(
                new Fixture("required int64 v;").secondVersion(),
                "v BIGINT",
                GROUPS,
                row -> (long) rareFive(row));
        assertThat(kept(equal(5))).containsExactly(1);
        write(
                new Fixture("optional binary v (STRING);"),
                "v STRING",
                GROUPS,
                row -> "x".repeat(rareFive(row)));
        assertThat(kept(call("=", v(), new Literal("xxxxx", VarCharType.STRING_TYPE))))
                .containsExactly(1);
        write(
                new Fixture("optional fixed_len_byte_array(7) v (DECIMAL(15,2));").secondVersion(),
                "v DECIMAL(15,2)",
                GROUPS,
                row -> Fixture.fixed(-rareFive(row), 7));
        assertThat(kept(call("=", v(), new Literal(BigInteger.valueOf(-5), new DecimalType(3, 2)))))
                .containsExactly(1);
        write(new Fixture("optional double v;"), "v DOUBLE", GROUPS, row -> (double) rareFive(row));
        assertThat(kept(equal(5))).containsExactly(1);
    }

    @Test
    void keepsTheNullsThatNoDictionaryLists() throws IOException {
        write(
                new Fixture("optional int32 v;"),
                "v INT",
                GROUPS,
                row -> row == 250 ? null : Integer.valueOf(rareFive(row)));
        assertThat(kept(call("OR", equal(5), call("IS NULL", v())))).containsExactly(1, 2);
    }

    @Test
    void distrustsADictionaryThatTheWriterGaveUp() throws IOException {
        write(new Fixture("optional int32 v;"), "v INT", GROUPS, RowGroupPrunerTest::rareFive);
        editChunks(chunk -> chunk.getMeta_data().unsetEncoding_stats());
        assertThat(kept(equal(5))).containsExactly(1);
        editChunks(
                chunk ->
                        chunk.getMeta_data()
                                .addToEncodings(org.apache.parquet.format.Encoding.PLAIN));
        assertThat(kept(equal(5))).containsExactly(0, 1, 2);

        write(
                new Fixture("optional int32 v;").inPages().dictionaryBytes(64),
                "v INT",
                GROUPS,
                row -> row < 60 ? row % 2 * 1000 : row);
        assertThat(kept(equal(199))).containsExactly(0);
    }

    @Test
    void findsGapsBetweenPages() throws IOException {
        write(
                new Fixture("optional int32 v;").inPages().dictionaryBytes(0),
                "v INT",
                GROUPS,
                row -> row / 30 == 5 ? null : row);
        assertThat(kept(equal(149))).containsExactly(0);
        assertThat(kept(equal(150))).isEmpty();
        assertThat(kept(call("OR", equal(150), call("IS NULL", v())))).containsExactly(0);
    }

    @Test
    void leavesADamagedDictionaryToTheReader() throws IOException {
        write(new Fixture("optional int32 v;"), "v INT", GROUPS, RowGroupPrunerTest::rareFive);
        byte[] bytes = Files.readAllBytes(folder.resolve("a"));
        Arrays.fill(bytes, ParquetFooters.MAGIC.length(), 12, (byte) -1);
        Files.write(folder.resolve("a"), bytes);
        assertThat(kept(equal(5))).containsExactly(0, 1);
    }

    @Test
    void stopsLookingOnlyWhereItFindsLittle() throws IOException {
        int groups = 4 * LookupBudget.LOOKUPS;
        write(new Fixture("optional int32 v;"), "v INT", groups, RowGroupPrunerTest::rareFive);
        assertThat(kept(equal(5))).containsExactly(1);
        write(
                new Fixture("optional int32 v;"),
                "v INT",
                groups,
                row -> row < LookupBudget.LOOKUPS * Fixture.GROUP_ROWS ? row % 10 : rareFive(row));
        assertThat(kept(equal(5))).hasSize(groups);
    }

    @Test
    void findsValuesAndAJoinsKeysInBloomFilters() throws IOException {
        write(
                bloom("int32 v"),
                "v TINYINT",
                GROUPS,
                row -> row == 250 ? null : Integer.valueOf(-rareFive(row)));

        assertThat(kept(equal(-5))).containsExactly(1);
        assertThat(kept(call("=", integer(-6), v()))).isEmpty();
        assertThat(kept(call("OR", equal(-5), call("IS NULL", v())))).containsExactly(1, 2);
        assertThat(kept(call("AND", equal(-1), call("<>", v(), integer(-5)))))
                .containsExactly(0, 1, 2);
        assertThat(kept(List.of(), List.of(call("IN", v(), integer(-5), integer(-6)))))
                .containsExactly(1);
    }

    @Test
    void hashesAValueAsTheFileStoresIt() throws IOException {
        Literal minusHalf = new Literal(BigInteger.valueOf(-5), new DecimalType(1, 1));

        write(bloom("int64 v"), "v BIGINT", GROUPS, row -> (long) rareFive(row));
        assertThat(kept(call("=", v(), new Literal(BigInteger.valueOf(50), new DecimalType(2, 1)))))
                .containsExactly(1);

        write(bloom("int32 v (DATE)"), "v DATE", GROUPS, RowGroupPrunerTest::rareFive);
        assertThat(kept(call("=", v(), new Literal(5L, new DateType())))).containsExactly(1);

        write(
                bloom("int32 v (DECIMAL(9,4))"),
                "v DECIMAL(9,2)",
                GROUPS,
                row -> -10 * rareFive(row));
        assertThat(kept(call("=", v(), minusHalf))).containsExactly(1);

        write(
                bloom("fixed_len_byte_array(9) v (DECIMAL(20,2))"),
                "v DECIMAL(20,2)",
                GROUPS,
                row -> Fixture.fixed(-10 * rareFive(row), 9));
        assertThat(kept(call("=", v(), minusHalf))).containsExactly(1);

        write(bloom("binary v (STRING)"), "v STRING", GROUPS, row -> "é" + rareFive(row));
        assertThat(kept(call("=", v(), new Literal("é5", VarCharType.STRING_TYPE))))
                .containsExactly(1);
    }

    @Test
    void keepsAValueThatEqualsALiteralWithOtherBytes() throws IOException {
        write(bloom("double v"), "v DOUBLE", GROUPS, row -> row == RARE_ROW ? -0.0 : row % 2 - 0.5);
        assertThat(kept(equal(0))).contains(1);

        write(bloom("int32 v"), "v INT", GROUPS, row -> (1 << 24) + rareFive(row));
        assertThat(kept(call("=", v(), new Literal((1 << 24) + 4.0, new FloatType())))).contains(1);

        write(
                bloom("int32 v"),
                "v TINYINT",
                GROUPS,
                row -> row == RARE_ROW ? 256 + 5 : rareFive(row));
        assertThat(kept(equal(5))).containsExactly(1);

        write(
                bloom("binary v (DECIMAL(9,0))"),
                "v DECIMAL(9,0)",
                GROUPS,
                row -> Fixture.fixed(rareFive(row), row == RARE_ROW ? 3 : 1));
        assertThat(kept(equal(5))).contains(1);

        write(
                bloom("binary v (STRING)"),
                "v STRING",
                GROUPS,
                row -> new byte[] {(byte) ('0' + rareFive(row)), -1});
        assertThat(kept(call("=", v(), new Literal("5\uFFFD", VarCharType.STRING_TYPE))))
                .contains(1);
    }

    /** The filters are dense, so that zeros stand out. */
    @ParameterizedTest
    @CsvSource({"0, 4, -1", "1, 2, 0", "16, 1000, 0", "400, 512, 0", "300, 7, 0"})
    void ignoresADamagedBloomFilter(int from, int length, byte fill) throws IOException {
        write(bloom("int32 v").inPages(1000), "v INT", GROUPS, row -> 2 * row);
        assertThat(kept(equal(301))).isEmpty();

        List<Long> starts = new ArrayList<>();
        editChunks(chunk -> starts.add(chunk.getMeta_data().getBloom_filter_offset()));
        int start = starts.get(0).intValue() + from;
        byte[] bytes = Files.readAllBytes(folder.resolve("a"));
        Arrays.fill(bytes, start, start + length, fill);
        Files.write(folder.resolve("a"), bytes);

        assertThat(kept(equal(301))).containsExactly(0);
    }

    private static Fixture bloom(String field) {
        return new Fixture("optional " + field + ";").bloomFilterBytes(1024);
    }

    private static int rareFive(int row) {
        return row == RARE_ROW ? 5 : row % 2 == 0 ? 1 : 9;
    }

    private void write(Fixture fixture, String declared, int groups, IntFunction<Object> values)
            throws IOException {
        folder = Files.createTempDirectory(folder, "table");
        fixture.write(
                folder.resolve("a"),
                groups * Fixture.GROUP_ROWS,
                row -> Arrays.asList(new Object[] {values.apply(row)}));
        columns = Fixture.columns(declared);
    }

    private void editChunks(Consumer<ColumnChunk> edit) throws IOException {
        Fixture.editFooter(
                folder.resolve("a"),
                footer ->
                        footer.getRow_groups().forEach(group -> group.getColumns().forEach(edit)));
    }

    private List<Integer> kept(Expression condition) {
        return kept(List.of(condition), List.of());
    }

    private List<Integer> kept(List<Expression> filter, List<Expression> dynamicFilters) {
        ParquetScan scan =
                new ParquetScan(
                        Fixture.table(folder), columns, new RowGroupFilter(columns, filter), false);
        assertThat(scan.listParts())
                .hasSameSizeAs(Fixture.scan(folder, "v " + columns.get(0).type()).listParts());
        return scan.pruner(() -> dynamicFilters).apply(scan.listParts()).stream()
                .flatMap(part -> IntStream.range(part.firstBlock(), part.endBlock()).boxed())
                .toList();
    }

    private Expression v() {
        return new Expression.ColumnReference(0, columns.get(0).type());
    }

    private Expression equal(long value) {
        return call("=", v(), integer(value));
    }

    private static Expression call(String function, Expression... arguments) {
        return new Expression.Call(function, List.of(arguments), new BooleanType());
    }

    private static Literal integer(long value) {
        return new Literal(value, new BigIntType());
    }
}
