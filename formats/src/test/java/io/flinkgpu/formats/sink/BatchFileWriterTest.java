package io.flinkgpu.formats.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.sink.encoding.FileEncoder;
import io.flinkgpu.formats.sink.encoding.SinkTable;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.step.Terminal;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.api.common.io.FinalizeOnMaster;
import org.apache.flink.api.common.io.OutputFormat;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.table.FileSystemOutputFormat;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The GPU's route without a GPU: Flink's writer stands in for the encoder, and Flink's output
 * format commits.
 */
class BatchFileWriterTest {
    private static final RowType TABLE =
            TestTables.rowType("id INT NOT NULL, k STRING, d DATE, given STRING");
    private static final int DECLINED = 777;

    @TempDir Path folder;
    @TempDir Path scratch;
    private final TestContext context = TestContext.of(new HostEngine(1L << 30), 4 << 10);

    @AfterEach
    void checkLeaks() {
        context.close();
    }

    @Test
    void writesEachPartitionOfTheWinningAttempt() throws Exception {
        Configuration options = TestTables.options("parquet");
        options.setString("path", folder.toUri().toString());
        SinkTable table =
                new SinkTable(
                        ObjectIdentifier.of("c", "d", "t"),
                        options,
                        TABLE,
                        List.of("given", "k", "d"),
                        Map.of("given", "x"),
                        false);
        FileSystemOutputFormat<RowData> format =
                new SinkPlan(table, null, getClass().getClassLoader()).outputFormat();
        context.failAllocations(1, 0.2);
        for (int attempt = 0; attempt < 3; attempt++) {
            FileSystemOutputFormat<RowData> task = InstantiationUtil.clone(format);
            task.configure(new Configuration());
            task.open(new Attempt(attempt));
            try (Terminal writer =
                    new BatchFileWriter(
                            table,
                            null,
                            context,
                            batch -> encode(table, batch),
                            task::writeRecord)) {
                for (int from = 0; from < 1000; from += 50) {
                    List<List<Object>> rows =
                            IntStream.range(from, from + 50)
                                    .mapToObj(BatchFileWriterTest::row)
                                    .toList();
                    writer.write(
                            context.memory()
                                    .retry(
                                            () ->
                                                    TestBatches.of(
                                                            context.engine(),
                                                            TABLE.getChildren(),
                                                            rows)));
                }
                if (attempt > 0) {
                    writer.finish();
                }
            }
            task.close();
        }
        format.finalizeGlobal(new Attempt(1));

        assertThat(folder.toFile().list()).containsExactly("given=x");
        assertThat(folder.resolve("given=x").toFile().list())
                .containsExactlyInAnyOrder(
                        "k=__DEFAULT_PARTITION__", "k=a%2F1", "k=a%2F2", "k=a%2F3");
        for (int part = 0; part < 8; part++) {
            Path partition =
                    folder.resolve("given=x")
                            .resolve(part < 2 ? "k=__DEFAULT_PARTITION__" : "k=a%2F" + part / 2)
                            .resolve("d=" + part % 2);
            assertThat(
                            TestTables.stockRows(
                                    TestTables.scan(
                                            partition, table.fileType(), List.of("id"), options)))
                    .map(row -> row.get(0))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.range(part * 125, part * 125 + 125).boxed().toList());
            assertThat(partition.toFile().list())
                    .as("the files of %s", partition)
                    .hasSizeBetween(1, 2)
                    .filteredOn(name -> name.matches(".*file-\\d+"))
                    .as("those of Flink's writer")
                    .hasSize(part == DECLINED / 125 ? 1 : 0);
        }
    }

    private static List<Object> row(int id) {
        return Arrays.asList(
                id, id < 250 ? null : "a/" + id / 250, LocalDate.ofEpochDay(id / 125 % 2), "x");
    }

    private FileEncoder.Encoded encode(SinkTable table, Batch batch) {
        List<List<Object>> rows =
                TestBatches.rows(context.engine(), batch).stream()
                        .map(row -> row.subList(0, 1))
                        .toList();
        if (rows.contains(List.of(DECLINED))) {
            throw new DeclinedException("the test says so", null);
        }
        byte[] bytes;
        try {
            TestTables.write(scratch.resolve("file"), table.fileType(), table.options(), rows);
            bytes = Files.readAllBytes(scratch.resolve("file"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new FileEncoder.Encoded() {
            @Override
            public void forEachPiece(Consumer<byte[]> output) {
                output.accept(Arrays.copyOf(bytes, 10));
                output.accept(Arrays.copyOfRange(bytes, 10, bytes.length));
            }

            @Override
            public void close() {}
        };
    }

    private record Attempt(int number)
            implements OutputFormat.InitializationContext, FinalizeOnMaster.FinalizationContext {
        @Override
        public int getNumTasks() {
            return 1;
        }

        @Override
        public int getTaskNumber() {
            return 0;
        }

        @Override
        public int getAttemptNumber() {
            return number;
        }

        @Override
        public int getParallelism() {
            return 1;
        }

        @Override
        public int getFinishedAttempt(int subtask) {
            return number;
        }
    }
}
