package io.flinkgpu.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.loader.TestBuffers;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.parquet.page.PageHeaders;
import io.flinkgpu.formats.parquet.page.StoredPage;
import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.SplitFeed;
import io.flinkgpu.formats.scan.TableWithDeletes;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.testing.LosableEngine;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The GPU's route without a GPU: in-memory files are written to disk and decoded as ordinary files.
 */
class ParquetLoaderTest extends ParquetScanContract {
    private static final String FIELDS = "required int32 id; optional binary name;";
    private static final String DECLARATION = "id INT, name STRING";

    @TempDir Path scratch;
    private final List<Integer> decodedRows = new ArrayList<>();
    private Consumer<List<List<Object>>> inspection = rows -> {};
    private LosableEngine device;
    private Path lastFile;
    private final TestBuffers buffers = new TestBuffers();

    @Override
    TestContext newContext() {
        device = new LosableEngine();
        return TestContext.of(device.engine(), 0);
    }

    @AfterEach
    void checkBodies() {
        assertThat(buffers.open()).isZero();
    }

    @Test
    void decodesRowGroupsOfManyFilesTogetherAndReadsAhead() throws IOException {
        for (int file = 0; file < 12; file++) {
            new Fixture(FIELDS)
                    .write(folder.resolve("part" + file), 10, ParquetScanContract::person);
        }
        assertStockRows(Fixture.scan(folder, DECLARATION), 0);
        assertThat(decodedRows).containsExactly(40, 40, 40);
        assertThat(buffers.mostOpen()).isEqualTo(2);
    }

    @Test
    void aTaskThatEvaluatesOnTheHostWaitsForNoSecondSplit() throws IOException {
        for (int file = 0; file < 3; file++) {
            new Fixture(FIELDS)
                    .write(folder.resolve("part" + file), 10, ParquetScanContract::person);
        }
        FileScan scan = adapt(Fixture.scan(folder, DECLARATION));

        assertThat(SplitFeed.batches(scan, scan.open(context()), context(), Map.of()))
                .containsExactly("2:10", "3:10", "3:10");
        assertThat(
                        SplitFeed.batches(
                                scan,
                                scan.open(context()),
                                context(),
                                Map.of("evaluatesOnHost", true)))
                .containsExactly("1:10", "2:10", "3:10");
    }

    @Test
    void givesTheDecoderSmallPlainPagesForALargeOne() throws IOException {
        writeLargePage(CompressionCodecName.ZSTD);
        assertStockRows(Fixture.scan(folder, "v STRING"), 0);
        assertThat(decodedRows).containsExactly(3000);
        assertThat(lastPages())
                .hasSizeGreaterThan(10)
                .allMatch(page -> page.body().remaining() == page.expandedBytes())
                .allMatch(page -> page.expandedBytes() < 300_000);
    }

    @Test
    void givesTheDecoderSmallPagesForALargeOneOfAList() throws IOException {
        writeLargeNestedPages(false);
        assertNestedRows(Fixture.scan(folder, "a ARRAY<STRING>"));
        assertThat(lastPages())
                .hasSizeGreaterThan(10)
                .allMatch(page -> page.body().remaining() == page.expandedBytes())
                .allMatch(page -> page.expandedBytes() < 400_000);
    }

    @Test
    void fetchesOnlyTheUsedLeaves() throws IOException {
        new Fixture("optional group r {optional binary text; optional int32 n;}")
                .codec(CompressionCodecName.UNCOMPRESSED)
                .dictionaryBytes(0)
                .writeRandom(folder.resolve("a"), 100, 4000);
        assertThat(readNested(using("r ROW<text STRING, n INT>", "r ROW<n INT>"))).hasSize(100);
        assertThat(buffers.largest()).isLessThan(1000);
    }

    @Test
    void leavesALargePageCompressedWithoutHostMemory() throws IOException {
        writeLargePage(CompressionCodecName.ZSTD);
        try (Scope hoard = hoardHostMemory()) {
            assertStockRows(Fixture.scan(folder, "v STRING"), 0);
        }
        assertThat(lastPages()).hasSize(1);
        assertThat(buffers.largest()).isLessThan(100_000);
    }

    /** Those of the first column chunk in the in-memory file that was decoded last. */
    private List<StoredPage> lastPages() throws IOException {
        ColumnChunkMetaData chunk =
                ParquetFooters.read(Fixture.table(lastFile).list().get(0))
                        .getBlocks()
                        .get(0)
                        .getColumns()
                        .get(0);
        ByteBuffer bytes =
                ByteBuffer.wrap(Files.readAllBytes(lastFile))
                        .slice((int) chunk.getStartingPos(), (int) chunk.getTotalSize());
        return PageHeaders.validPages(bytes, chunk, chunk.getValueCount()).orElseThrow();
    }

    private Scope hoardHostMemory() {
        Scope hoard = new Scope();
        for (long bytes = 1L << 40; bytes > 0; bytes /= 2) {
            context().memory().tryReserveHost(bytes).ifPresent(hoard::own);
        }
        return hoard;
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
    void dropsDeletedRowsWhoeverDecodesThem() throws IOException {
        new Fixture(FIELDS).write(folder.resolve("a"), 400, ParquetScanContract::person);
        inspection =
                rows -> {
                    if (rows.stream().anyMatch(row -> Integer.valueOf(250).equals(row.get(0)))) {
                        throw new DeclinedException("the test says so", null);
                    }
                    if (rows.get(0).size() > 1
                            && rows.stream().anyMatch(row -> row.get(0).equals(350))) {
                        throw new BatchTooLargeException("Too many columns", null);
                    }
                };
        ParquetScan scan = Fixture.scan(folder, DECLARATION);
        TableWithDeletes table = TableWithDeletes.random(scan.table(), 400);
        assertThat(read(new ParquetScan(table, scan.columns(), RowGroupFilter.NONE, false)))
                .isEqualTo(table.remaining(StockReader.rows(scan)));
        assertThat(decodedRows).containsExactly(200, 100, 100);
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
        try (Scope hoard = hoardHostMemory()) {
            assertStockRows(Fixture.scan(folder, DECLARATION), 0);
        }
        assertThat(decodedRows).containsExactly(100, 100, 100, 100, 100);
        assertThat(buffers.mostOpen()).isEqualTo(1);
    }

    @Override
    boolean decodes() {
        return true;
    }

    @Override
    FileScan adapt(ParquetScan scan) {
        return StockDecoder.into(
                scan,
                buffers,
                scratch,
                (file, rows) -> {
                    lastFile = file;
                    inspection.accept(rows);
                    decodedRows.add(rows.size());
                });
    }
}
