package io.flinkgpu.formats.orc;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.TestBuffers;
import io.flinkgpu.formats.orc.load.OrcDecoder;
import io.flinkgpu.formats.orc.metadata.OrcFile;
import io.flinkgpu.formats.orc.metadata.OrcRowIndex;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.NestedTables;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.time.ReadZoneShift;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The GPU's route without a GPU: Flink's reader decodes the in-memory files. */
class NestedOrcLoaderTest extends NestedOrcContract {
    @TempDir Path scratch;
    private long decoded;

    @Override
    TestContext newContext() {
        return TestContext.host();
    }

    @Override
    long decodedRows(long read) {
        return decoded;
    }

    @Override
    FileScan.Reader open(OrcScan scan) {
        return new OrcSplitReader(scan, context, new StockDecoder());
    }

    private final class StockDecoder implements OrcDecoder {
        private final TestBuffers buffers = new TestBuffers();

        @Override
        public HostBuffer allocate(long bytes) {
            return buffers.allocate(bytes);
        }

        @Override
        public Batch decode(
                Extent body,
                byte[] tail,
                List<LogicalType> readTypes,
                List<LogicalType> types,
                int rows,
                ReadZoneShift shift) {
            String[] names =
                    IntStream.range(0, types.size()).mapToObj(i -> "c" + i).toArray(String[]::new);
            RowType type = RowType.of(types.toArray(LogicalType[]::new), names);
            try (BatchWriter writer = new BatchWriter(types, context.engine().hostAllocator())) {
                Path file =
                        Files.write(
                                Files.createTempFile(scratch, "memory", ""),
                                TestBuffers.join(List.of(body), tail));
                TestTables.stockRows(
                        TestTables.scan(file, type, List.of(names), TestTables.options("orc")),
                        row -> {
                            writer.write(row);
                            return List.of();
                        });
                decoded += writer.rowCount();
                try (Batch host = writer.take()) {
                    return context.engine().upload(host);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Test
    void readsAFileWhoseRowIndexIsSwitchedOff() throws IOException {
        RowType type = NestedTables.TIMESTAMPS;
        Path file = folder.resolve("a");
        TestTables.writeInternal(
                file, type, TestTables.options("orc"), NestedTables.timestampRows());
        List<List<Object>> before = stockRows(file, type);
        byte[] bytes = Files.readAllBytes(file);
        List<ByteBuffer> parts =
                List.of(
                        ByteBuffer.wrap(bytes, 0, bytes.length - 9),
                        ByteBuffer.wrap(bytes, bytes.length - 9, 9));

        try (FileChannel out = FileChannel.open(file, StandardOpenOption.WRITE)) {
            out.write(OrcRowIndex.switchOff(parts).toArray(ByteBuffer[]::new));
        }

        assertThat(stockRows(file, type)).isEqualTo(before);
        assertThat(
                        OrcFile.read(
                                        TestTables.scan(
                                                        file,
                                                        type,
                                                        List.of(),
                                                        TestTables.options("orc"))
                                                .table()
                                                .list()
                                                .get(0))
                                .footer()
                                .getRowIndexStride())
                .isZero();
    }

    private static List<List<Object>> stockRows(Path file, RowType type) throws IOException {
        return NestedTables.stockRows(
                TestTables.scan(file, type, type.getFieldNames(), TestTables.options("orc")));
    }
}
