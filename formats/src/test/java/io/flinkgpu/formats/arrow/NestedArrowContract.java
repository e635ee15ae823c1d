package io.flinkgpu.formats.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.scan.NestedTables;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.sink.EncodedFiles;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Rows, arrays and maps survive Arrow files, whether they are written and read as rows or as
 * batches.
 */
abstract class NestedArrowContract {
    private static final Configuration OPTIONS = TestTables.options(ArrowFormatFactory.IDENTIFIER);

    /** Arrow has no intervals here, and no nanoseconds for the years of the samples. */
    private static final List<SampleType> LEAVES =
            Stream.concat(
                            NestedTables.COMMON_LEAVES.stream(),
                            Stream.of(SampleType.BYTES, SampleType.TIME, SampleType.DECIMAL_19))
                    .toList();

    @TempDir Path folder;
    private TestContext context;

    abstract TestContext newContext();

    @BeforeEach
    void openContext() {
        context = newContext();
    }

    @AfterEach
    void checkLeaks() {
        if (context != null) {
            context.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 5000", "2, 300", "3, 300", "4, 300", "5, 2", "6, 1"})
    void keepsRandomTypes(int seed, int count) throws IOException {
        RandomNested random = new RandomNested(seed, LEAVES, true);
        RowType type = NestedTables.type(random, 6, any -> true);

        assertRoundTrips(type, random.rows(type.getChildren(), count));
    }

    @Test
    void keepsTimestamps() throws IOException {
        assertRoundTrips(NestedTables.TIMESTAMPS, NestedTables.timestampRows());
    }

    @Test
    void keepsFieldsThatAreNotNull() throws IOException {
        assertRoundTrips(TestTables.rowType(NestedTables.REQUIRED), NestedTables.requiredRows(50));
    }

    @Test
    void copiesOnlyTheUsedFields() throws IOException {
        RowType type = TestTables.rowType("l ARRAY<ROW<a ARRAY<ROW<s STRING>>, b INT>>");
        TestTables.writeInternal(
                folder.resolve("a"),
                type,
                OPTIONS,
                NestedTables.parse(type, List.of("{'l': [{'a': [{'s': 'x'}], 'b': 1}, null]}")));

        List<List<Object>> rows =
                read(NestedTables.using(stock(type), TestTables.rowType("l ARRAY<ROW<b INT>>")));

        assertThat(rows).hasToString("[[[[null, 1], null], a]]");
    }

    private void assertRoundTrips(RowType type, List<RowData> rows) throws IOException {
        TestTables.writeInternal(folder.resolve("of rows"), type, OPTIONS, rows);
        try (Batch batch = RandomNested.batch(context.engine(), type.getChildren(), rows)) {
            Files.write(
                    folder.resolve("of a batch"),
                    EncodedFiles.encode(
                            table -> new ArrowEncoder(context.engine(), table),
                            OPTIONS,
                            type,
                            batch));
        }
        List<List<Object>> twice =
                new ArrayList<>(RandomNested.plainRows(type.getChildren(), rows));
        twice.addAll(List.copyOf(twice));

        NestedTables.assertSame(type, NestedTables.stockRows(stock(type)), twice);
        NestedTables.assertSame(type, read(stock(type)), twice);
    }

    private FlinkFormatScan stock(RowType type) {
        return TestTables.scan(folder, type, type.getFieldNames(), OPTIONS);
    }

    private List<List<Object>> read(FlinkFormatScan stock) {
        ArrowScan scan = new ArrowScan(stock.table(), stock.columns());
        return NestedTables.read(scan, scan.open(context), context);
    }
}
