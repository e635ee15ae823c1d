package io.flinkgpu.formats.sink;

import io.flinkgpu.adapter.BatchesToRows;
import io.flinkgpu.formats.arrow.ArrowEncoder;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.sink.cudf.CudfFileEncoder;
import io.flinkgpu.formats.sink.encoding.FileEncoder;
import io.flinkgpu.formats.sink.encoding.SinkTable;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.Terminal;
import io.flinkgpu.runtime.step.TerminalFactory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcerExecutor;
import org.apache.flink.table.types.logical.BigIntType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last part of a stage that writes a filesystem table. It gathers batches up to the target
 * size, and has the encoder make a file of each partition's rows among them. Rows that the encoder
 * declines go to Flink's own writer, as do all rows for Parquet and ORC on the host engine.
 */
final class BatchFileWriter implements Terminal {
    private static final Logger LOG = LoggerFactory.getLogger(BatchFileWriter.class);
    private static final RowData NO_PIECE = new GenericRowData(1);

    private final SinkTable table;
    private final StepContext context;
    private final TaskMemory memory;
    private final @Nullable FileEncoder encoder;
    private final Consumer<RowData> output;
    private final Terminal rows;
    private final BatchQueue gathered = new BatchQueue();
    private final Set<String> logged = new HashSet<>();

    record Factory(SinkTable table, @Nullable ConstraintEnforcerExecutor constraints)
            implements TerminalFactory<RowData> {
        @Override
        public Terminal create(StepContext context, Consumer<RowData> output) {
            FileEncoder encoder =
                    ArrowEncoder.writes(table)
                            ? new ArrowEncoder(context.engine(), table)
                            : context.engine().kind() == EngineKind.CUDF
                                    ? CudfFileEncoder.create(context.engine(), table)
                                    : null;
            return new BatchFileWriter(table, constraints, context, encoder, output);
        }
    }

    /** Consecutive rows of one partition. The record has its keys. */
    private record Run(GenericRowData record, int rows) {}

    /**
     * @param encoder null to leave everything to Flink's writer
     */
    BatchFileWriter(
            SinkTable table,
            @Nullable ConstraintEnforcerExecutor constraints,
            StepContext context,
            @Nullable FileEncoder encoder,
            Consumer<RowData> output) {
        this.table = table;
        this.context = context;
        this.memory = context.memory();
        this.encoder = encoder;
        this.output = output;
        JoinedRowData record = new JoinedRowData();
        this.rows =
                new BatchesToRows.Factory(table.rowType().getChildren())
                        .create(
                                context,
                                row -> {
                                    RowData kept =
                                            constraints == null ? row : constraints.enforce(row);
                                    if (kept != null) {
                                        output.accept(record.replace(kept, NO_PIECE));
                                    }
                                });
    }

    @Override
    public void write(Batch batch) {
        if (encoder == null || batch.rowCount() == 0) {
            rows.write(batch);
            return;
        }
        gathered.add(memory.hold(batch));
        while (gathered.byteSize() >= memory.targetBatchBytes()) {
            writeFirst();
        }
    }

    @Override
    public void finish() {
        while (!gathered.isEmpty()) {
            writeFirst();
        }
        rows.finish();
    }

    private void writeFirst() {
        // The batch that fills the target joins the file, and does not start a small one.
        gathered.coalesceFirst(memory, 2 * memory.targetBatchBytes());
        List<Run> runs = runsOfFirst();
        int from = 0;
        for (Run run : runs) {
            try (BatchQueue partition = new BatchQueue()) {
                partition.add(
                        runs.size() == 1
                                ? gathered.removeFirst()
                                : gathered.sliceFirst(memory, from, from + run.rows()));
                while (!partition.isEmpty()) {
                    encodeSome(partition, run.record());
                }
            }
            from += run.rows();
        }
        if (runs.size() > 1) {
            gathered.removeFirst().close();
        }
    }

    private List<Run> runsOfFirst() {
        if (table.partitionOrder().isEmpty()) {
            return List.of(new Run(newRecord(), gathered.first().rowCount()));
        }
        while (true) {
            try {
                return gathered.applyToFirst(memory, this::runs);
            } catch (BatchTooLargeException e) {
                if (gathered.first().rowCount() < 2) {
                    throw e;
                }
                gathered.halveFirst(memory);
            }
        }
    }

    private List<Run> runs(Batch sorted) {
        Engine engine = memory.engine();
        // Flink names a folder from all keys of a record, also those that are the same in every
        // row.
        int[] keys =
                table.partitionKeys().stream().mapToInt(table.rowType()::getFieldIndex).toArray();
        try (Batch groups =
                        engine.groupAndReduce(
                                sorted,
                                keys,
                                List.of(
                                        new Reduction(
                                                Reduction.Kind.COUNT_ROWS,
                                                -1,
                                                new BigIntType(false))));
                Column order =
                        engine.sortOrder(
                                groups,
                                IntStream.range(0, keys.length)
                                        .mapToObj(key -> new SortKey(key, true, true))
                                        .toList());
                Batch ordered = engine.gather(groups, order);
                Batch host = engine.download(ordered)) {
            BatchRow group = new BatchRow(host);
            List<Run> runs = new ArrayList<>();
            for (int i = 0; i < host.rowCount(); i++) {
                group.moveTo(i);
                GenericRowData record = newRecord();
                for (int key = 0; key < keys.length; key++) {
                    record.setField(
                            keys[key],
                            RowData.createFieldGetter(
                                            table.rowType().getTypeAt(keys[key]).copy(true), key)
                                    .getFieldOrNull(group));
                }
                runs.add(new Run(record, (int) group.getLong(keys.length)));
            }
            return runs;
        }
    }

    private GenericRowData newRecord() {
        return new GenericRowData(table.rowType().getFieldCount() + 1);
    }

    private void encodeSome(BatchQueue partition, GenericRowData record) {
        FileEncoder.Encoded file;
        try {
            file = partition.consumeSome(memory, Objects.requireNonNull(encoder)::encode);
        } catch (DeclinedException e) {
            if (logged.add(String.valueOf(e.getMessage()))) {
                LOG.warn(
                        "Rows of {} are encoded on the CPU, because {}.",
                        table.identifier().asSummaryString(),
                        e.getMessage());
            }
            context.countHostEvaluated(partition.first().rowCount());
            rows.write(partition.takeFirst(memory));
            return;
        }
        try (file) {
            memory.releasePermit();
            file.forEachPiece(piece -> emit(record, piece));
            emit(record, new byte[0]);
        }
    }

    private void emit(GenericRowData record, byte[] piece) {
        record.setField(record.getArity() - 1, piece);
        output.accept(record);
    }

    @Override
    public void close() {
        try (rows) {
            gathered.close();
        }
    }
}
