package io.flinkgpu.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.testing.LosableEngine;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The GPU's route without a GPU: images are written to disk and decoded as ordinary files. */
class ImageScanTest extends ParquetScanContract {
    private static final String FIELDS = "required int32 id; optional binary name;";
    private static final String DECLARATION = "id INT, name STRING";

    @TempDir Path scratch;
    private final List<Integer> decodedRows = new ArrayList<>();
    private Consumer<List<List<Object>>> inspection = rows -> {};
    private LosableEngine device;
    private int openBodies;
    private int mostOpenBodies;

    @Override
    TestContext newContext() {
        device = new LosableEngine();
        return TestContext.of(device.engine(), 0);
    }

    @AfterEach
    void checkBodies() {
        assertThat(openBodies).isZero();
    }

    @Test
    void decodesRowGroupsOfManyFilesTogetherAndReadsAhead() throws IOException {
        for (int file = 0; file < 12; file++) {
            new Fixture(FIELDS)
                    .write(folder.resolve("part" + file), 10, ParquetScanContract::person);
        }
        assertStockRows(Fixture.scan(folder, DECLARATION), 0);
        assertThat(decodedRows).containsExactly(40, 40, 40);
        assertThat(mostOpenBodies).isEqualTo(2);
    }

    @Test
    void leavesOnlyTheDeclinedRowGroupToFlink() throws IOException {
        new Fixture(FIELDS).write(folder.resolve("a"), 400, ParquetScanContract::person);
        inspection =
                rows -> {
                    if (rows.stream().anyMatch(row -> row.get(0).equals(250))) {
                        throw new DeclinedException("the test says so", null);
                    }
                };
        assertStockRows(Fixture.scan(folder, DECLARATION), 0);
        assertThat(decodedRows).containsExactly(200, 100);
    }

    @Test
    void decodesFewerRowGroupsWhenTheyDoNotFit() throws IOException {
        new Fixture(FIELDS).write(folder.resolve("a"), 400, ParquetScanContract::person);
        inspection =
                rows -> {
                    if (rows.size() > 200) {
                        throw new BatchTooLargeException("Too many rows", null);
                    }
                };
        assertStockRows(Fixture.scan(folder, DECLARATION), 0);
        assertThat(decodedRows).containsExactly(200, 200);
    }

    @Test
    void decodesAColumnAtATimeWhenOneRowGroupDoesNotFit() throws IOException {
        new Fixture(FIELDS).write(folder.resolve("a"), 100, ParquetScanContract::person);
        inspection =
                rows -> {
                    if (rows.get(0).size() > 1) {
                        throw new BatchTooLargeException("Too many columns", null);
                    }
                };
        assertStockRows(Fixture.scan(folder, DECLARATION), 0);
        assertThat(decodedRows).containsExactly(100, 100);
        assertThat(context().paths()).containsOnlyKeys(MemoryMetric.CHUNKED_ROW_GROUPS);
    }

    @Test
    void checksThePagesOfAHugeRowGroupToo() throws IOException {
        Fixture.editFooter(
                new Fixture(FIELDS).write(folder.resolve("a"), 100, ParquetScanContract::person),
                footer -> {
                    List<ColumnChunk> chunks = footer.getRow_groups().get(0).getColumns();
                    chunks.get(0).getMeta_data().setTotal_uncompressed_size(1);
                    chunks.get(1)
                            .getMeta_data()
                            .getSize_statistics()
                            .setUnencoded_byte_array_data_bytes(
                                    5 * context().memory().targetBatchBytes());
                });
        assertStockRows(Fixture.scan(folder, DECLARATION), 0);
        assertThat(decodedRows).isEmpty();
    }

    @Test
    void namesTheFilesOnWhichTheDeviceIsLost() throws IOException {
        Path file =
                new Fixture(FIELDS).write(folder.resolve("a"), 100, ParquetScanContract::person);
        inspection = rows -> device.lose();
        FileScan scan = adapt(Fixture.scan(folder, DECLARATION));
        assertThatThrownBy(() -> TestTables.read(scan, scan.open(context()), context()))
                .hasMessageContainingAll(file.toString(), "the GPU failed", LosableEngine.FAILURE);
    }

    @Test
    void leavesAPageThatFailsItsChecksumToFlink() throws IOException {
        Path file =
                new Fixture("required int64 id;")
                        .codec(CompressionCodecName.UNCOMPRESSED)
                        .write(folder.resolve("a"), 200, row -> List.of((long) row));
        byte[] bytes = Files.readAllBytes(file);
        bytes[100] ^= 1;
        Files.write(file, bytes);
        assertStockRows(Fixture.scan(folder, "id BIGINT"), 0);
        assertThat(decodedRows).containsExactly(100);
    }

    @Test
    void leavesARowGroupToFlinkWhenOneColumnDoesNotFit() throws IOException {
        new Fixture(FIELDS).write(folder.resolve("a"), 100, ParquetScanContract::person);
        inspection =
                rows -> {
                    if (rows.stream().flatMap(List::stream).anyMatch(String.class::isInstance)) {
                        throw new BatchTooLargeException("Too many strings", null);
                    }
                };
        assertStockRows(Fixture.scan(folder, DECLARATION), 0);
        assertThat(decodedRows).containsExactly(100);
        assertThat(context().paths()).isEmpty();
    }

    @Test
    void loadsOneRowGroupAtATimeWithoutHostMemory() throws IOException {
        new Fixture(FIELDS).write(folder.resolve("a"), 500, ParquetScanContract::person);
        try (Scope hoard = new Scope()) {
            for (long bytes = 1L << 40; bytes > 0; bytes /= 2) {
                context().memory().tryReserveHost(bytes).ifPresent(hoard::own);
            }
            assertStockRows(Fixture.scan(folder, DECLARATION), 0);
        }
        assertThat(decodedRows).containsExactly(100, 100, 100, 100, 100);
        assertThat(mostOpenBodies).isEqualTo(1);
    }

    @Override
    FileScan adapt(ParquetScan scan) {
        return new FileScan() {
            @Override
            public List<FilePart> survey() {
                return scan.survey();
            }

            @Override
            public Reader open(StepContext context) {
                return new ParquetSplitReader(
                        scan, context, bytes -> new HeapBody(bytes, scan.utcTimestamps()));
            }
        };
    }

    private final class HeapBody implements ImageDecoder.Body {
        private final byte[] bytes;
        private final boolean utcTimestamps;

        HeapBody(long size, boolean utcTimestamps) {
            this.bytes = new byte[Math.toIntExact(size)];
            this.utcTimestamps = utcTimestamps;
            mostOpenBodies = Math.max(mostOpenBodies, ++openBodies);
        }

        @Override
        public ByteBuffer window(long offset, int length) {
            return ByteBuffer.wrap(bytes, (int) offset, length);
        }

        @Override
        public Batch decode(byte[] footer, List<ImageColumn> columns, int rowCount) {
            List<ScanColumn> declared =
                    columns.stream()
                            .map(
                                    column ->
                                            new ScanColumn(
                                                    column.name(),
                                                    column.type(),
                                                    ScanColumn.Origin.FILE))
                            .toList();
            List<List<Object>> rows;
            try {
                Path image = Files.write(Files.createTempFile(scratch, "image", ""), bytes);
                Files.write(image, footer, StandardOpenOption.APPEND);
                rows =
                        StockReader.rows(
                                new ParquetScan(
                                        Fixture.table(image),
                                        declared,
                                        RowGroupFilter.NONE,
                                        utcTimestamps));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } catch (UnsupportedOperationException | IllegalArgumentException e) {
                throw new DeclinedException("the stock format refuses them", e);
            }
            assertThat(rows).hasSize(rowCount);
            inspection.accept(rows);
            decodedRows.add(rowCount);
            return TestBatches.of(
                    context().engine(), declared.stream().map(ScanColumn::type).toList(), rows);
        }

        @Override
        public void close() {
            openBodies--;
        }
    }
}
