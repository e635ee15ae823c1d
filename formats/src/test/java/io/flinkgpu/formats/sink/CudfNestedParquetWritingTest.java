package io.flinkgpu.formats.sink;

import io.flinkgpu.formats.scan.NestedTables;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.SampleType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("gpu")
class CudfNestedParquetWritingTest extends NestedWritingContract {
    CudfNestedParquetWritingTest() {
        super("parquet");
    }

    @Override
    RowType randomType(RandomNested random, int columns) {
        return NestedTables.type(random, columns, any -> true);
    }

    @Override
    List<SampleType> leaves() {
        return Stream.concat(
                        NestedTables.COMMON_LEAVES.stream(),
                        Stream.of(SampleType.BYTES, SampleType.TIME, SampleType.CHAR))
                .toList();
    }

    @Override
    void assertSameFiles(Path ours, Path flinks, RowType type) throws IOException {
        ParquetRecords.of(ours).assertEquals(ParquetRecords.of(flinks));
    }

    @Test
    void writesListsOfListsAndOfDecimalsThatAreAlwaysEmpty() throws IOException {
        RowType type =
                TestTables.rowType(
                        "l ARRAY<ARRAY<STRING>>, m MAP<STRING, ARRAY<DECIMAL(5, 1)>>, d ARRAY<DECIMAL(20, 1)>");

        compare(type, NestedTables.parse(type, List.of("{}", "{'l': [], 'm': {}, 'd': []}")));
    }

    @Test
    void declinesANullInAFieldThatIsNotNull() {
        RowType type = TestTables.rowType("r ROW<a INT NOT NULL>");

        assertDeclines(
                type,
                NestedTables.parse(type, List.of("{}", "{'r': {}}")),
                "the field a is NOT NULL");
    }
}
