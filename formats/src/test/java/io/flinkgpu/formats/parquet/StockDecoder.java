package io.flinkgpu.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.TestBuffers;
import io.flinkgpu.formats.parquet.load.DecoderColumn;
import io.flinkgpu.formats.parquet.load.HostLeafAssembly;
import io.flinkgpu.formats.parquet.load.ParquetDecoder;
import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.testing.RandomNested;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Stands in for the GPU's decoder: it writes each in-memory file to disk, and reads it with Flink's
 * reader.
 *
 * @param listener hears of each such file and its rows
 */
public record StockDecoder(
        Engine engine,
        boolean utcTimestamps,
        TestBuffers buffers,
        Path scratch,
        BiConsumer<Path, List<List<Object>>> listener)
        implements ParquetDecoder {
    /** The scan with such a decoder, so that it takes the GPU's route on any engine. */
    public static FileScan into(
            ParquetScan scan,
            TestBuffers buffers,
            Path scratch,
            BiConsumer<Path, List<List<Object>>> listener) {
        return new FileScan() {
            @Override
            public List<FilePart> listParts() {
                return scan.listParts();
            }

            @Override
            public Reader open(StepContext context) {
                return new ParquetSplitReader(
                        scan,
                        context,
                        new StockDecoder(
                                context.engine(),
                                scan.utcTimestamps(),
                                buffers,
                                scratch,
                                listener));
            }
        };
    }

    @Override
    public HostBuffer allocate(long bytes) {
        return buffers.allocate(bytes);
    }

    @Override
    public Batch decode(
            List<Extent> body, byte[] footer, List<DecoderColumn> columns, int rowCount) {
        List<ScanColumn> declared =
                columns.stream()
                        .flatMap(column -> column.leaves().stream())
                        .map(HostLeafAssembly::column)
                        .toList();
        List<LogicalType> types = columns.stream().map(DecoderColumn::type).toList();
        List<RowData> rows;
        Path file;
        try {
            file =
                    Files.write(
                            Files.createTempFile(scratch, "memory", ""),
                            TestBuffers.join(body, footer));
            rows =
                    StockReader.rows(
                            new ParquetScan(
                                    Fixture.table(file),
                                    declared,
                                    RowGroupFilter.NONE,
                                    utcTimestamps),
                            row -> HostLeafAssembly.assemble(columns, row));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (UnsupportedOperationException | IllegalArgumentException e) {
            throw new DeclinedException("the stock format refuses them", e);
        }
        assertThat(rows).hasSize(rowCount);
        listener.accept(file, RandomNested.plainRows(types, rows));

        return RandomNested.batch(engine, types, rows);
    }
}
