package io.flinkgpu.formats.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.NestedTables;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.SampleType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** cuDF's files hold the same rows, arrays and maps as Flink's. */
abstract class NestedWritingContract extends CudfWritingHarness {
    private final Configuration options;

    NestedWritingContract(String format) {
        this.options = TestTables.options(format);
    }

    /** So many columns of the types that cuDF writes in the format. */
    abstract RowType randomType(RandomNested random, int columns);

    abstract List<SampleType> leaves();

    abstract void assertSameFiles(Path ours, Path flinks, RowType type) throws IOException;

    /** The long file has several pages and row groups. */
    @ParameterizedTest
    @CsvSource({"1, 21000", "2, 300", "3, 300", "4, 300"})
    void writesRandomTypes(int seed, int count) throws IOException {
        RandomNested random = new RandomNested(seed, leaves(), true);
        RowType type = randomType(random, 6);

        compare(type, random.rows(type.getChildren(), count));
    }

    /** Many of these have a level without values. */
    @Test
    void writesOrDeclinesRandomFilesOfTwoRows() throws IOException {
        int written = 0;
        for (int seed = 0; seed < 40; seed++) {
            RandomNested random = new RandomNested(seed, leaves(), true);
            RowType type = randomType(random, 1);
            try {
                compare(type, random.rows(type.getChildren(), 2));
                written++;
            } catch (DeclinedException e) {
                assertThat(e).hasMessageContainingAll("ORC", "always empty");
            }
        }
        assertThat(written).isGreaterThan(25);
    }

    /** So few values get a dictionary. */
    @Test
    void keepsTheSignOfZero() throws IOException {
        RowType type = TestTables.rowType("f FLOAT, d DOUBLE, l ARRAY<DOUBLE>");

        compare(
                type,
                IntStream.range(0, 500)
                        .mapToDouble(n -> n % 2 == 0 ? 0.0 : -0.0)
                        .<RowData>mapToObj(
                                zero ->
                                        GenericRowData.of(
                                                (float) zero,
                                                zero,
                                                new GenericArrayData(new double[] {zero, 1})))
                        .toList());
    }

    @Test
    void writesFieldsThatAreNotNull() throws IOException {
        compare(TestTables.rowType(NestedTables.REQUIRED), NestedTables.requiredRows(500));
    }

    @Test
    void writesTimestampsInTheJvmsZone() throws IOException {
        zone.set("America/New_York");

        compare(NestedTables.TIMESTAMPS, NestedTables.timestampRows());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{'r': {}, 'l': [], 'm': {}}",
                "{'r': {'l': []}, 'l': [null], 'm': {'': null}}"
            })
    void writesLevelsWithoutValues(String row) throws IOException {
        RowType type =
                TestTables.rowType(
                        "r ROW<m DECIMAL(5, 1), l ARRAY<DOUBLE>>, l ARRAY<STRING>, m MAP<STRING, ROW<d DATE, b BOOLEAN>>");

        compare(type, NestedTables.parse(type, Collections.nCopies(3, row)));
    }

    /** Of ORC's row groups, the first and the fourth have no element, and the third has two. */
    @Test
    void writesListsThatAreMostlyEmpty() throws IOException {
        RowType type =
                TestTables.rowType("l ARRAY<INT>, m MAP<STRING, ROW<s STRING>>, r ROW<i INT>");
        IntPredicate full =
                n -> n == 25_000 || (n / 10_000 % 3 == 1 && n % 1000 < 101 && n % 10_000 < 9000);
        String values = "{'l': [%d, null], 'm': {'k': {'s': 'v'}, 'l': null}, 'r': {'i': 1}}";

        compare(
                type,
                NestedTables.parse(
                        type,
                        IntStream.range(0, 45_000)
                                .mapToObj(
                                        n ->
                                                full.test(n)
                                                        ? values.formatted(n)
                                                        : "{'l': [], 'm': {}}")
                                .toList()));
    }

    @Test
    void declinesANullKey() {
        RowData row = GenericRowData.of(new GenericMapData(Collections.singletonMap(null, 1)));

        assertDeclines(TestTables.rowType("m MAP<STRING, INT>"), List.of(row), "NULL key");
    }

    void assertDeclines(RowType type, List<RowData> rows, String reason) {
        assertThatThrownBy(() -> encode(type, rows))
                .isInstanceOf(DeclinedException.class)
                .hasMessageContaining(reason);
    }

    /** Leaves the files "ours" and "flinks" in the folder. */
    void compare(RowType type, List<RowData> rows) throws IOException {
        Path flinks = folder.resolve("flinks");
        TestTables.writeInternal(flinks, type, options, rows);

        assertSameFiles(Files.write(folder.resolve("ours"), encode(type, rows)), flinks, type);
    }

    private byte[] encode(RowType type, List<RowData> rows) {
        try (Batch batch = RandomNested.batch(context.engine(), type.getChildren(), rows)) {
            return EncodedFiles.encode(context.engine(), options, type, batch);
        }
    }
}
