package io.flinkgpu.formats.orc;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.TestBuffers;
import io.flinkgpu.formats.orc.load.OrcDecoder;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.SplitFeed;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.time.DefaultZone;
import io.flinkgpu.formats.time.ReadZoneShift;
import io.flinkgpu.formats.time.ZoneSamples;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import io.flinkgpu.runtime.time.TransitionTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The GPU's route without a GPU: in-memory files are written to disk and decoded as ordinary files.
 */
class OrcLoaderTest extends OrcScanContract {
    private static final Map<String, Object> ON_GPU = Map.of("worksOnHost", false);

    @TempDir Path scratch;
    private final List<Integer> decoded = new ArrayList<>();

    private Predicate<List<List<Object>>> declines = rows -> false;

    @Override
    TestContext newContext() {
        return TestContext.host();
    }

    @Override
    long decodedRows(long read) {
        return decoded.stream().mapToLong(Integer::longValue).sum();
    }

    @Override
    FileScan.Reader open(OrcScan scan) {
        return new OrcSplitReader(scan, context, new StockDecoder());
    }

    private final class StockDecoder implements OrcDecoder {
        private final TestBuffers buffers = new TestBuffers();
        private final Set<List<Object>> seen = new HashSet<>();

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
                int count,
                ReadZoneShift shift) {
            List<List<Object>> rows;
            // In UTC, Flink's reader counts as cuDF's does.
            try (DefaultZone unused = new DefaultZone("UTC")) {
                rows = readFile(TestBuffers.join(List.of(body), tail), types);
            }
            rows = shifted(rows, shift);
            assertThat(rows).hasSize(count);
            Batch batch = TestBatches.of(context.engine(), types, rows);
            // An injected failure repeats the call.
            if (seen.add(List.of(body, ByteBuffer.wrap(tail)))) {
                decoded.add(count);
            }
            return batch;
        }
    }

    private static List<List<Object>> shifted(List<List<Object>> rows, ReadZoneShift shift) {
        LongSummaryStatistics range =
                rows.stream()
                        .flatMap(List::stream)
                        .filter(LocalDateTime.class::isInstance)
                        .mapToLong(time -> ZoneSamples.milliseconds((LocalDateTime) time))
                        .summaryStatistics();
        if (range.getCount() == 0) {
            return rows;
        }
        TransitionTable whole = shift.between(range.getMin(), range.getMax(), false);
        TransitionTable fractional = shift.between(range.getMin(), range.getMax(), true);
        UnaryOperator<Object> convert =
                value ->
                        value instanceof LocalDateTime time
                                ? ZoneSamples.shift(
                                        time, time.getNano() < 1_000_000 ? whole : fractional)
                                : value;
        return rows.stream().map(row -> row.stream().map(convert).toList()).toList();
    }

    @Test
    void leavesOnlyTheDeclinedStripeToFlink() throws IOException {
        for (int file = 1; file <= 4; file++) {
            write("part" + file, file * 10);
        }
        declines = rows -> rows.contains(List.of(30));
        assertRows(scan(ALL, List.of("i")), 60);
        assertThat(decoded).containsExactly(30, 30);
    }

    /** A row counts as 4 bytes for its integer and 5 for its file's name, so a batch has 100. */
    @ParameterizedTest
    @CsvSource({
        "30 30 30 30 30, nothing, 3:90 5:60",
        "10 20 80 10 20, nothing, 3:30 3:80 5:30",
        "60 60 10, nothing, 1:60 2:60 3:10",
        "30 30 30, worksOnHost, 1:30 2:30 3:30",
        "30 30 30, stopsEarly, 1:30 2:30 3:30"
    })
    void aTaskTakesSplitsUntilItsBatchIsFull(String fileRows, String holds, String batches)
            throws IOException {
        String[] sizes = fileRows.split(" ");
        for (int file = 0; file < sizes.length; file++) {
            write(String.valueOf(file), Integer.parseInt(sizes[file]));
        }
        context.close();
        context = TestContext.of(new HostEngine(1L << 30), 900);
        OrcScan scan = scan(ALL, List.of("i"));

        assertThat(
                        SplitFeed.batches(
                                scan,
                                open(scan),
                                context,
                                Map.of(
                                        "worksOnHost",
                                        holds.equals("worksOnHost"),
                                        "stopsEarly",
                                        holds.equals("stopsEarly"))))
                .containsExactly(batches.split(" "));
    }

    /** The second file has stripes of 5,120, 5,120 and 4,760 rows; a batch has room for 10,300. */
    @Test
    void aSplitIsDividedToFillTheBatchBeforeIt() throws IOException {
        write("a", 100, "stripe.size=1");
        write("b", 15_000, "stripe.size=1");
        context.close();
        context = TestContext.of(new HostEngine(1L << 30), 92_700);
        OrcScan scan = scan(ALL, List.of("i"));

        assertThat(SplitFeed.batches(scan, open(scan), context, ON_GPU))
                .containsExactly("2:5220", "2:9880");
    }

    @Test
    void laterStripesFillABatchOnlyIfTheyAreAlike() throws IOException {
        write("a", 10);
        write("b", 20);
        write("c", 40, "compress=SNAPPY");
        write("d", 80, "compress=SNAPPY");
        OrcScan scan = scan(ALL, List.of("i"));

        assertThat(SplitFeed.batches(scan, open(scan), context, ON_GPU))
                .containsExactly("3:30", "4:120");
    }

    private List<List<Object>> readFile(byte[] bytes, List<LogicalType> types) {
        String[] names =
                IntStream.range(0, types.size()).mapToObj(i -> "c" + i).toArray(String[]::new);
        List<List<Object>> rows;
        try {
            Path file = Files.write(Files.createTempFile(scratch, "memory", ""), bytes);
            rows =
                    TestTables.stockRows(
                                    TestTables.scan(
                                            file,
                                            RowType.of(types.toArray(LogicalType[]::new), names),
                                            List.of(names),
                                            TestTables.options("orc")))
                            .stream()
                            .map(row -> row.subList(0, types.size()))
                            .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (declines.test(rows)) {
            throw new DeclinedException("the test says so", null);
        }

        return rows;
    }
}
