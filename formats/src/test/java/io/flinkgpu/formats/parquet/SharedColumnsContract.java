package io.flinkgpu.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The scans of one job decode a column once, although the cache keeps nothing between jobs. */
abstract class SharedColumnsContract extends ParquetScanHarness {
    private static final String FIELDS =
            "required int64 id; optional binary name; optional int64 at (TIMESTAMP(MILLIS,true));"
                    + " optional group tags (LIST) {repeated group list {optional binary element;}}";
    private static final String COLUMNS =
            "id BIGINT, name STRING, `at` TIMESTAMP(3), tags ARRAY<STRING>";
    private static final int COLUMN_COUNT = 4;
    private static final int GROUPS = 8;
    private static final int CHUNKS = COLUMN_COUNT * GROUPS;

    @TempDir static Path table;

    /** A file's identity can be proved only some seconds after its last change. */
    @BeforeAll
    static void writeFile() throws Exception {
        new Fixture(FIELDS).writeRandom(table.resolve("a"), GROUPS * Fixture.GROUP_ROWS, 20);
        Thread.sleep(3100);
    }

    @Test
    void laterScansDecodeNothingAndTheLastFreesTheColumns() throws IOException {
        ParquetScan scan = scan(table, 3);

        assertThat(decodedBy(scan, context)).isEqualTo(CHUNKS);
        assertThat(decodedBy(scan, context)).isZero();
        assertThat(context.cache().bytes()).isPositive();
        assertThat(decodedBy(scan, context)).isZero();
        assertThat(context.cache().bytes()).isZero();
    }

    @Test
    void keepsNoColumnThatOnlyOneScanReads() throws IOException {
        ParquetScan all = scan(table, 1);
        ParquetScan first =
                new ParquetScan(
                        all.table(),
                        List.of(all.columns().get(1), all.columns().get(0).readBy(2)),
                        RowGroupFilter.NONE,
                        false);

        assertThat(decodedBy(first, context)).isEqualTo(2 * GROUPS);
        assertThat(decodedBy(scan(table, 2), context)).isEqualTo(CHUNKS - GROUPS);
    }

    @Test
    void givesAnotherJobNothing() throws IOException {
        ParquetScan scan = scan(table, 2);
        assertThat(decodedBy(scan, context)).isEqualTo(CHUNKS);

        try (TestContext other = context.ofAnotherJob()) {
            assertThat(decodedBy(scan, other)).isEqualTo(CHUNKS);
        }
        assertThat(decodedBy(scan, context)).isZero();
    }

    @Test
    void eachScanDecodesAFileWhoseIdentityCannotBeProved() throws IOException {
        Path fresh = Files.createDirectory(folder.resolve("fresh"));
        for (int scan = 0; scan < 2; scan++) {
            Files.write(fresh.resolve("a"), Files.readAllBytes(table.resolve("a")));

            assertThat(decodedBy(scan(fresh, 2), context)).isEqualTo(CHUNKS);
            assertThat(context.cache().bytes()).isZero();
        }
    }

    @Test
    void scansThatSkipOtherRowGroupsDecodeEachOnce() throws IOException {
        Random random = new Random(Long.getLong("flinkgpu.test.seed", 1));
        ParquetScan scan = scan(table, 3);
        for (int job = 0; job < 6; job++) {
            try (TestContext task = context.ofAnotherJob()) {
                List<Integer> seen = new ArrayList<>();
                for (int each = 0; each < 3; each++) {
                    List<Integer> groups =
                            IntStream.range(0, GROUPS)
                                    .filter(group -> random.nextBoolean())
                                    .boxed()
                                    .toList();
                    assertRows(scan, groups, task);
                    seen.addAll(groups);
                }
                assertThat(task.decodedChunks())
                        .isEqualTo(COLUMN_COUNT * seen.stream().distinct().count());
            }
        }
    }

    @Test
    void givesTheSameRowsIfAllocationsFailAndColumnsAreDropped() throws IOException {
        Random random = new Random(Long.getLong("flinkgpu.test.seed", 1));
        ParquetScan scan = scan(table, 2);
        context.failAllocations(random.nextLong(), 0.3);
        for (int trial = 0; trial < 10; trial++) {
            assertRows(
                    scan, random.ints(5, 0, GROUPS).distinct().sorted().boxed().toList(), context);
            if (random.nextInt(4) == 0) {
                context.dropCachedColumns();
            }
        }
        assertThat(context.cache().hits()).isPositive();
    }

    @Test
    @Timeout(120)
    void scansThatRunAtOnceDecodeEachChunkOnce() throws Exception {
        int scans = 3;
        ParquetScan scan = scan(table, scans);
        CyclicBarrier fetching = new CyclicBarrier(scans);
        ExecutorService threads = Executors.newFixedThreadPool(scans);
        int decoded = 0;
        try {
            Callable<Integer> task = () -> decodedAfter(fetching, scan);
            for (Future<Integer> chunks : threads.invokeAll(Collections.nCopies(scans, task))) {
                decoded += chunks.get();
            }
        } finally {
            threads.shutdownNow();
        }

        assertThat(decoded).isEqualTo(CHUNKS);
        assertThat(context.cache().bytes()).isZero();
    }

    /** Every task finds the cache empty and fetches the files, before any of them decodes. */
    private int decodedAfter(CyclicBarrier fetching, ParquetScan scan)
            throws IOException, InterruptedException, BrokenBarrierException {
        try (TestContext task = context.sibling();
                FileScan.Reader reader = adapt(scan).open(task);
                BatchReader batches = reader.plan(new ScanSplit(0, scan.listParts())).get(0)) {
            assertThat(batches.readAhead()).isTrue();
            fetching.await();
            try (Batch batch = batches.next()) {
                assertThat(RandomNested.plainRows(task.engine(), batch)).isEqualTo(stockRows(scan));
            }
            return task.decodedChunks();
        }
    }

    private static ParquetScan scan(Path files, int scans) {
        return new ParquetScan(
                Fixture.table(files),
                Fixture.columns(COLUMNS).stream().map(column -> column.readBy(scans)).toList(),
                RowGroupFilter.NONE,
                false);
    }

    /** Checks all rows of the scan, and gives the number of chunks that it has decoded. */
    private int decodedBy(ParquetScan scan, TestContext task) throws IOException {
        int before = task.decodedChunks();
        assertRows(scan, IntStream.range(0, GROUPS).boxed().toList(), task);
        return task.decodedChunks() - before;
    }

    private void assertRows(ParquetScan scan, List<Integer> groups, TestContext task)
            throws IOException {
        List<FilePart> parts = scan.listParts();
        List<List<Object>> all = stockRows(scan);
        List<List<Object>> expected = new ArrayList<>();
        for (int group : groups) {
            int first = group * Fixture.GROUP_ROWS;
            expected.addAll(all.subList(first, first + Fixture.GROUP_ROWS));
        }
        assertThat(
                        TestTables.read(
                                groups.stream().map(parts::get).toList(),
                                adapt(scan).open(task),
                                task,
                                RandomNested::plainRows))
                .isEqualTo(expected);
        assertThat(task.hostEvaluatedRows()).isZero();
    }
}
