package io.flinkgpu.formats.parquet;

import static io.flinkgpu.formats.parquet.StockReader.comparable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TimeZone;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs a scan on the engine of a subclass, and compares it with Flink's reader. */
abstract class ParquetScanHarness {
    private final TimeZone originalZone = TimeZone.getDefault();
    @TempDir Path folder;
    TestContext context;

    abstract TestContext newContext();

    @BeforeEach
    void open() {
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        context = newContext();
    }

    @AfterEach
    void checkLeaks() {
        TimeZone.setDefault(originalZone);
        if (context != null) {
            context.close();
        }
    }

    /** Lets a subclass put its own decoder into the scan. */
    FileScan adapt(ParquetScan scan) {
        return scan;
    }

    /** Whether the scan has a decoder. Otherwise Flink's reader takes whole row groups. */
    boolean decodes() {
        return context.engine().kind() == EngineKind.CUDF;
    }

    TestContext context() {
        return context;
    }

    static List<?> person(int row) {
        return Arrays.asList(row, row % 11 == 0 ? null : "name " + row % 13);
    }

    static void overwrite(Path file, int from, int to) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        Arrays.fill(bytes, from, to, (byte) 0x7f);
        Files.write(file, bytes);
    }

    void assertFails(ParquetScan scan, String... phrases) {
        assertThatThrownBy(() -> read(scan))
                .isInstanceOf(FileReadException.class)
                .hasMessageContainingAll(phrases);
    }

    void assertStockRows(ParquetScan scan, long leftToFlink) throws IOException {
        assertThat(comparable(read(scan)))
                .isNotEmpty()
                .isEqualTo(comparable(StockReader.rows(scan)));
        assertLeftToFlink(leftToFlink);
    }

    static List<List<Object>> stockRows(ParquetScan scan) throws IOException {
        return StockReader.rows(scan, row -> RandomNested.plain(StockReader.types(scan), row));
    }

    void assertLeftToFlink(long rows) {
        assertThat(context.hostEvaluatedRows())
                .as("rows that a GPU task left to Flink's reader; the log has the reason")
                .isEqualTo(context.engine().kind() == EngineKind.CUDF ? rows : 0);
    }

    List<List<Object>> read(ParquetScan scan) {
        return read(scan, scan.listParts());
    }

    /** Reads splits of four row groups, so that some span files. */
    List<List<Object>> read(ParquetScan scan, List<FilePart> parts) {
        return read(scan, parts, TestBatches::rows);
    }

    List<List<Object>> read(
            ParquetScan scan,
            List<FilePart> parts,
            BiFunction<Engine, Batch, List<List<Object>>> convert) {
        List<List<Object>> rows = new ArrayList<>();
        try (Step<ScanSplit> step = ScanPlan.of(adapt(scan)).reader().create(context)) {
            for (int from = 0; from < parts.size(); from += 4) {
                step.add(
                        new ScanSplit(from, parts.subList(from, Math.min(from + 4, parts.size()))));
                drain(step, rows, convert);
            }
            step.finish();
            drain(step, rows, convert);
        }
        return rows;
    }

    void drain(Step<ScanSplit> step, List<List<Object>> rows) {
        drain(step, rows, TestBatches::rows);
    }

    private void drain(
            Step<ScanSplit> step,
            List<List<Object>> rows,
            BiFunction<Engine, Batch, List<List<Object>>> convert) {
        for (Batch next = step.next(); next != null; next = step.next()) {
            try (Batch batch = next) {
                rows.addAll(convert.apply(context.engine(), batch));
            }
        }
    }
}
