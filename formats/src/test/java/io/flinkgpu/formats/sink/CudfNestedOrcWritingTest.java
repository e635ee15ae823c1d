package io.flinkgpu.formats.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.scan.NestedTables;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.SampleType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("gpu")
class CudfNestedOrcWritingTest extends NestedWritingContract {
    CudfNestedOrcWritingTest() {
        super("orc");
    }

    @Override
    RowType randomType(RandomNested random, int columns) {
        return NestedTables.type(random, columns, NestedTables::fitsOrc);
    }

    @Override
    List<SampleType> leaves() {
        return NestedTables.COMMON_LEAVES;
    }

    @Override
    void assertSameFiles(Path ours, Path flinks, RowType type) throws IOException {
        assertThat(openOrc("ours").getSchema().toString())
                .isEqualTo(openOrc("flinks").getSchema().toString());
        NestedTables.assertSame(type, read(ours, type), read(flinks, type));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "r ROW<a INT, s STRING, d DECIMAL(7, 2)>, l ARRAY<ROW<a BIGINT, s STRING>>, m MAP<STRING, ARRAY<INT>>",
                "b BOOLEAN, r ROW<b BOOLEAN>, l ARRAY<BOOLEAN>"
            })
    void writesFilesInWhichAReaderCanSkipRows(String declaration) throws IOException {
        RowType type = TestTables.rowType(declaration);

        compare(type, new RandomNested(1).rows(type.getChildren(), 25_000));

        assertThat(lastOrcRows("ours")).isEqualTo(lastOrcRows("flinks"));
    }

    /** The last row is a row group of its own. */
    @ParameterizedTest
    @CsvSource({
        "'ARRAY<DECIMAL(5, 1)>', 0",
        "'ARRAY<DECIMAL(5, 1)>', 10000",
        "ARRAY<ARRAY<INT>>, 0"
    })
    void declinesListsThatCudfFailsOn(String declaration, int fullRows) {
        RowType type = TestTables.rowType("l " + declaration);
        List<String> lines = new ArrayList<>(Collections.nCopies(fullRows, "{'l': [1.5]}"));
        lines.add("{'l': []}");

        assertDeclines(type, NestedTables.parse(type, lines), "always empty");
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
