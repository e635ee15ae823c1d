package io.flinkgpu.formats.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.NestedTables;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.time.DefaultZone;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** cuDF's files hold the same rows, arrays and maps as Flink's. */
@Tag("gpu")
class CudfNestedWritingTest {
    @TempDir Path folder;
    private final DefaultZone zone = new DefaultZone("UTC");
    private TestContext context;

    @BeforeEach
    void openContext() {
        context = TestContext.cudf();
    }

    @AfterEach
    void checkLeaks() {
        zone.close();
        if (context != null) {
            context.close();
        }
    }

    /** The long files have several pages and row groups. */
    @ParameterizedTest
    @CsvSource({"1, 21000", "2, 300", "3, 300", "4, 300", "5, 2", "6, 1"})
    void writesRandomTypesToParquet(int seed, int count) throws IOException {
        List<SampleType> leaves = new ArrayList<>(NestedTables.COMMON_LEAVES);
        leaves.addAll(List.of(SampleType.BYTES, SampleType.TIME, SampleType.CHAR));
        RandomNested random = new RandomNested(seed, leaves, true);
        RowType type = NestedTables.type(random, 6, any -> true);

        compare("parquet", type, random.rows(type.getChildren(), count));
    }

    @ParameterizedTest
    @CsvSource({"1, 21000", "2, 300", "3, 300", "4, 300", "5, 2", "6, 1"})
    void writesRandomTypesToOrc(int seed, int count) throws IOException {
        RandomNested random = new RandomNested(seed, NestedTables.COMMON_LEAVES, true);
        RowType type = NestedTables.type(random, 6, NestedTables::fitsOrc);

        compare("orc", type, random.rows(type.getChildren(), count));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "r ROW<a INT, s STRING, d DECIMAL(7, 2)>, l ARRAY<ROW<a BIGINT, s STRING>>, m MAP<STRING, ARRAY<INT>>",
                "b BOOLEAN, r ROW<b BOOLEAN>, l ARRAY<BOOLEAN>"
            })
    void writesOrcInWhichAReaderCanSkipRows(String declaration) throws IOException {
        RowType type = TestTables.rowType(declaration);

        compare("orc", type, new RandomNested(1).rows(type.getChildren(), 25_000));

        assertThat(lastOrcRows("ours")).isEqualTo(lastOrcRows("flinks"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc"})
    void writesFieldsThatAreNotNull(String format) throws IOException {
        compare(format, TestTables.rowType(NestedTables.REQUIRED), NestedTables.requiredRows(500));
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "orc"})
    void writesTimestampsInTheJvmsZone(String format) throws IOException {
        zone.set("America/New_York");

        compare(format, NestedTables.TIMESTAMPS, NestedTables.timestampRows());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "parquet; {}",
                "parquet; {'r': {}, 'l': [], 'm': {}}",
                "parquet; {'r': {'l': []}, 'l': [null, []], 'm': {'': null}}",
                "orc; {}",
                "orc; {'r': {}, 'l': [], 'm': {}}",
                "orc; {'r': {'l': []}, 'l': [null, []], 'm': {'': null}}"
            })
    void writesLevelsWithoutValues(String format, String row) throws IOException {
        RowType type =
                TestTables.rowType(
                        "r ROW<s STRING, l ARRAY<DECIMAL(5, 1)>>, l ARRAY<ARRAY<STRING>>, m MAP<STRING, ROW<d DATE, m DECIMAL(20, 1)>>");

        compare(format, type, NestedTables.parse(type, Collections.nCopies(3, row)));
    }

    @Test
    void declinesNullsThatTheFileCannotHold() {
        RowType map = TestTables.rowType("m MAP<STRING, INT>");
        List<RowData> nullKey =
                List.of(GenericRowData.of(new GenericMapData(Collections.singletonMap(null, 1))));
        RowType row = TestTables.rowType("r ROW<a INT NOT NULL>");

        for (String format : List.of("parquet", "orc")) {
            assertThatThrownBy(() -> encode(format, map, nullKey))
                    .isInstanceOf(DeclinedException.class)
                    .hasMessageContaining("NULL key");
        }
        assertThatThrownBy(
                        () ->
                                encode(
                                        "parquet",
                                        row,
                                        NestedTables.parse(row, List.of("{}", "{'r': {}}"))))
                .isInstanceOf(DeclinedException.class)
                .hasMessageContaining("the field a is NOT NULL");
    }

    private void compare(String format, RowType type, List<RowData> rows) throws IOException {
        Path flinks = folder.resolve("flinks");
        TestTables.writeInternal(flinks, type, TestTables.options(format), rows);
        Path ours = Files.write(folder.resolve("ours"), encode(format, type, rows));

        if (format.equals("parquet")) {
            ParquetRecords.of(ours).assertEquals(ParquetRecords.of(flinks));
        } else {
            assertThat(openOrc("ours").getSchema().toString())
                    .isEqualTo(openOrc("flinks").getSchema().toString());
            NestedTables.assertSame(type, read(ours, type), read(flinks, type));
        }
    }

    private byte[] encode(String format, RowType type, List<RowData> rows) {
        try (Batch batch = RandomNested.batch(context.engine(), type.getChildren(), rows)) {
            return EncodedFiles.encode(context.engine(), TestTables.options(format), type, batch);
        }
    }

    private static List<List<Object>> read(Path file, RowType type) throws IOException {
        return NestedTables.stockRows(
                TestTables.scan(file, type, type.getFieldNames(), TestTables.options("orc")));
    }

    private Reader openOrc(String name) throws IOException {
        return OrcFile.createReader(
                new org.apache.hadoop.fs.Path(folder.resolve(name).toUri()),
                OrcFile.readerOptions(new org.apache.hadoop.conf.Configuration(false)));
    }

    private String lastOrcRows(String name) throws IOException {
        Reader file = openOrc(name);
        VectorizedRowBatch batch = file.getSchema().createRowBatch(50);
        try (RecordReader rows = file.rows()) {
            rows.seekToRow(22_000);
            rows.nextBatch(batch);
        }
        return batch.toString();
    }
}
