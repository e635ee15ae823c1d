package io.flinkgpu.adapter;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.Terminal;
import io.flinkgpu.runtime.testing.TestContext;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** Rows a second through the adapter, each way, on one thread and the host engine. */
@State(Scope.Thread)
@Fork(value = 2, jvmArgs = "--add-opens=java.base/java.nio=ALL-UNNAMED")
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@OperationsPerInvocation(AdapterBenchmark.ROWS)
public class AdapterBenchmark {
    static final int ROWS = 1 << 20;

    /** An operator sees one reused row, so its input is in the cache. */
    private static final int DISTINCT_ROWS = 1 << 10;

    private static final List<LogicalType> TYPES =
            List.of(
                    new BigIntType(),
                    new IntType(),
                    new DoubleType(),
                    new DecimalType(15, 2),
                    new DateType(),
                    new TimestampType(3),
                    VarCharType.STRING_TYPE,
                    VarCharType.STRING_TYPE);

    /** Flink's sources give rows of objects, and its exchanges binary rows. */
    @Param({"generic", "binary"})
    public String rowKind;

    private final RowData[] rows = new RowData[DISTINCT_ROWS];
    private final List<Batch> batches = new ArrayList<>();
    private TestContext context;

    @Setup
    public void makeRows() {
        context = TestContext.host();
        Random random = new Random(1);
        RowDataSerializer serializer = new RowDataSerializer(TYPES.toArray(LogicalType[]::new));
        for (int i = 0; i < rows.length; i++) {
            RowData row =
                    GenericRowData.of(
                            random.nextLong(),
                            i % 10 == 0 ? null : random.nextInt(),
                            random.nextDouble(),
                            DecimalData.fromUnscaledLong(random.nextInt(), 15, 2),
                            random.nextInt(20_000),
                            TimestampData.fromEpochMillis(random.nextLong(1L << 41)),
                            StringData.fromBytes(
                                    ("k" + random.nextInt(100)).getBytes(StandardCharsets.UTF_8)),
                            StringData.fromBytes(
                                    ("a comment with the number " + random.nextInt())
                                            .getBytes(StandardCharsets.UTF_8)));
            rows[i] = rowKind.equals("binary") ? serializer.toBinaryRow(row).copy() : row;
        }
        coalesce(batches::add);
    }

    @TearDown
    public void checkForLeaks() {
        batches.forEach(Batch::close);
        context.close();
    }

    @Benchmark
    public void rowsToBatches() {
        coalesce(Batch::close);
    }

    /** The consumer reads every field. */
    @Benchmark
    public void batchesToRows(Blackhole sink) {
        try (Terminal splitter =
                new BatchesToRows.Factory(TYPES).create(context, row -> read(row, sink))) {
            batches.forEach(batch -> splitter.write(batch.retain()));
            splitter.finish();
        }
    }

    private void coalesce(Consumer<Batch> output) {
        try (Step<RowData> step = new RowsToBatches.Factory(TYPES).create(context)) {
            for (int i = 0; i < ROWS; i++) {
                step.add(rows[i % DISTINCT_ROWS]);
                drain(step, output);
            }
            step.finish();
            drain(step, output);
        }
    }

    private static void drain(Step<RowData> step, Consumer<Batch> output) {
        for (Batch batch = step.next(); batch != null; batch = step.next()) {
            output.accept(batch);
        }
    }

    private static void read(RowData row, Blackhole sink) {
        sink.consume(row.getLong(0));
        sink.consume(row.isNullAt(1) ? 0 : row.getInt(1));
        sink.consume(row.getDouble(2));
        sink.consume(row.getDecimal(3, 15, 2));
        sink.consume(row.getInt(4));
        sink.consume(row.getTimestamp(5, 3));
        sink.consume(row.getString(6));
        sink.consume(row.getString(7));
    }
}
