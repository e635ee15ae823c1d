package io.flinkgpu.formats.text;

import static io.flinkgpu.formats.scan.TestTables.comparable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchException;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.loader.TestBuffers;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.text.syntax.TextFormat;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares scans of the files in a folder with Flink's reader. A subclass that is tagged {@code
 * gpu} runs on cuDF, and any other on a {@link PlainDecoder}.
 */
abstract class TextScanHarness {
    /** Loads of 4 KB and blocks of 512 bytes. */
    static final long BATCH_BYTES = 16 << 10;

    static final int MUTATIONS = Integer.getInteger("flinkgpu.test.mutations", 150);

    @TempDir Path folder;
    TestContext context;

    /** What Flink's reader has given, in all scans so far. */
    long hostRows;

    /** These concern only the stand-in. */
    final TestBuffers buffers = new TestBuffers();

    int mostRows = Integer.MAX_VALUE;

    private boolean onGpu;

    @BeforeEach
    void openContext(TestInfo test) {
        onGpu = test.getTags().contains("gpu");
        useBatchesOf(BATCH_BYTES);
    }

    @AfterEach
    void checkLeaks() {
        if (context != null) {
            context.close();
        }
        assertThat(buffers.open()).as("open buffers").isZero();
    }

    void useBatchesOf(long bytes) {
        checkLeaks();
        context = onGpu ? TestContext.cudf(bytes) : TestContext.of(new HostEngine(1L << 30), bytes);
    }

    /** The rows that the decoder has given, out of this many that were read. */
    long decodedRows(long read) {
        return read - hostRows;
    }

    /** A scan of all columns. */
    TextScan scan(String declaration, String format, String... options) {
        RowType type = TestTables.rowType(declaration);
        return scan(type, type.getFieldNames(), TestTables.options(format, options));
    }

    TextScan scan(RowType type, List<String> read, Configuration options) {
        return new TextScan(
                TestTables.scan(folder, type, read, options),
                TextFormat.of(
                        options.get(FactoryUtil.FORMAT),
                        FlinkFormatScan.formatOptions(options).toMap()));
    }

    void assertDecoded(TextScan scan) throws IOException {
        long before = hostRows;
        assertSame(scan);
        assertThat(hostRows - before).as("rows left to Flink; the log tells why").isZero();
    }

    /** Gives the number of rows, of which there have to be some. */
    int assertSame(TextScan scan) throws IOException {
        List<String> rows = inFileOrder(read(scan));
        assertThat(rows).isNotEmpty().isEqualTo(inFileOrder(stockRows(scan)));
        return rows.size();
    }

    /**
     * Gives the number of rows, or -1 if both fail.
     *
     * @param file the name that an error has to give
     * @param input describes the case
     */
    int assertSameOrRefused(TextScan scan, String file, String input) {
        List<List<Object>> expected;
        try {
            expected = stockRows(scan);
        } catch (IOException | RuntimeException refusal) {
            assertThat(catchException(() -> read(scan)))
                    .as(input)
                    .isInstanceOf(FileReadException.class)
                    .hasMessageContaining(file);
            return -1;
        }
        assertThat(inFileOrder(read(scan))).as(input).isEqualTo(inFileOrder(expected));
        return expected.size();
    }

    /** Only the rows of one file, whose name ends each row, have to keep their order. */
    private static List<String> inFileOrder(List<List<Object>> rows) {
        return rows.stream()
                .sorted(Comparator.comparing(row -> (String) row.get(row.size() - 1)))
                .map(row -> comparable(List.of(row)).get(0))
                .toList();
    }

    List<List<Object>> stockRows(TextScan scan) throws IOException {
        return TestTables.stockRows(scan.stock());
    }

    List<List<Object>> read(TextScan scan) {
        return TestTables.read(scan, open(scan), context);
    }

    FileScan.Reader open(TextScan scan) {
        StepContext counting = new CountingContext();
        return onGpu
                ? scan.open(counting)
                : new TextSplitReader(
                        scan,
                        counting,
                        new PlainDecoder(scan, context.engine(), buffers, mostRows));
    }

    /** The number of batches in which a scan gives its rows. */
    int batches(TextScan scan) {
        int batches = 0;
        try (FileScan.Reader reader = open(scan)) {
            for (BatchReader work : reader.plan(new ScanSplit(0, scan.listParts()))) {
                try (work) {
                    for (Batch batch = work.next(); batch != null; batch = work.next()) {
                        batch.close();
                        batches++;
                    }
                }
            }
        }
        return batches;
    }

    /** Counts the rows of Flink's reader on the host engine too. */
    private final class CountingContext implements StepContext {
        @Override
        public TaskMemory memory() {
            return context.memory();
        }

        @Override
        public void countHostEvaluated(long rows) {
            hostRows += rows;
        }

        @Override
        public RuntimeContext runtimeContext() {
            return context.runtimeContext();
        }

        @Override
        public Environment environment() {
            return context.environment();
        }
    }
}
