package io.flinkgpu.lakehouse.sink;

import io.flinkgpu.adapter.BatchesToRows;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.sink.cudf.CudfRowGroupEncoder;
import io.flinkgpu.formats.sink.encoding.ParquetLayout;
import io.flinkgpu.formats.sink.encoding.RowGroupEncoder;
import io.flinkgpu.lakehouse.connector.Shipped;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.Terminal;
import io.flinkgpu.runtime.step.TerminalFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcerExecutor;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.function.RunnableWithException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends a pipeline in the data files of a table, and at last gives the committer their descriptions.
 * It writes one partition at a time. Once the encoder has declined some rows, those and all later
 * ones go to the connector's writer, which keeps the rows in order and the files large.
 *
 * @param <R> what the connector's writers send to its committer
 */
@Internal
public final class TableWriter<R> implements Terminal {
    private static final Logger LOG = LoggerFactory.getLogger(TableWriter.class);

    private final Factory<R> table;
    private final StepContext context;
    private final TaskMemory memory;
    private final @Nullable RowGroupEncoder encoder;
    private final Consumer<R> output;
    private final TaskFiles<R> files;
    private final Terminal partitions;
    private final Terminal rows;
    private final RollingWriter file;
    private final BatchQueue gathered = new BatchQueue();
    private int partition;
    private boolean declined;
    private boolean completed;

    /**
     * @param constraints at most a check for NULLs
     */
    public record Factory<R>(
            String name,
            ParquetLayout layout,
            long targetFileBytes,
            List<Integer> partitionColumns,
            Shipped<TaskFiles.Factory<R>> files,
            @Nullable ConstraintEnforcerExecutor constraints)
            implements TerminalFactory<R> {
        Factory(
                String name,
                TargetTable<R> table,
                @Nullable ConstraintEnforcerExecutor constraints) {
            this(
                    name,
                    table.layout(),
                    table.targetFileBytes(),
                    Arrays.stream(table.partitionColumns()).boxed().toList(),
                    new Shipped<>(table.files()),
                    constraints);
        }

        @Override
        public Terminal create(StepContext context, Consumer<R> output) {
            return create(
                    context,
                    context.engine().kind() == EngineKind.CUDF
                            ? CudfRowGroupEncoder.create(context.engine(), layout)
                            : null,
                    output);
        }

        /**
         * @param encoder null to leave everything to the connector's writer
         */
        public Terminal create(
                StepContext context, @Nullable RowGroupEncoder encoder, Consumer<R> output) {
            return new TableWriter<>(this, context, encoder, output);
        }
    }

    private TableWriter(
            Factory<R> table,
            StepContext context,
            @Nullable RowGroupEncoder encoder,
            Consumer<R> output) {
        this.table = table;
        this.context = context;
        this.memory = context.memory();
        this.encoder = encoder;
        this.output = output;
        this.files = table.files().get().open(context);
        this.file = new RollingWriter(files, table.layout(), table.targetFileBytes());
        this.rows =
                new BatchesToRows.Factory(table.layout().rowType().getChildren())
                        .create(context, this::writeRow);
        this.partitions =
                new PartitionSorter(
                        table.layout().rowType(),
                        table.partitionColumns().stream().mapToInt(Integer::intValue).toArray(),
                        files::partitionOf,
                        context,
                        this::gather);
    }

    @Override
    public void write(Batch batch) {
        (encoder == null || batch.rowCount() == 0 ? rows : partitions).write(batch);
    }

    private void writeRow(RowData row) {
        RowData kept = table.constraints() == null ? row : table.constraints().enforce(row);
        if (kept != null) {
            writing(() -> files.write(kept));
        }
    }

    private void gather(SpillableBatch batch, int itsPartition) {
        try (batch) {
            if (itsPartition != partition) {
                endPartition();
                partition = itsPartition;
            }
            gathered.add(batch.share());
        }
        while (gathered.byteSize() >= memory.targetBatchBytes()) {
            writeFirst();
        }
    }

    private void endPartition() {
        while (!gathered.isEmpty()) {
            writeFirst();
        }
        writing(file::endFile);
    }

    /** Cuts the batch where a file is expected to be full. */
    private void writeFirst() {
        gathered.coalesceFirst(memory, 2 * memory.targetBatchBytes());
        int rowCount = gathered.first().rowCount();
        double bytesPerRow = (double) gathered.first().byteSize() / rowCount;
        try (BatchQueue whole = new BatchQueue();
                BatchQueue part = new BatchQueue()) {
            whole.add(gathered.removeFirst());
            for (int from = 0; from < rowCount; ) {
                int count = (int) Math.min(rowCount - from, 1 + file.room() / bytesPerRow);
                part.add(
                        count == rowCount
                                ? whole.removeFirst()
                                : whole.sliceFirst(memory, from, from + count));
                while (!part.isEmpty()) {
                    writing(() -> writeSome(part));
                }
                from += count;
            }
        }
    }

    private void writeSome(BatchQueue part) throws IOException {
        if (declined) {
            context.countHostEvaluated(part.first().rowCount());
            rows.write(part.takeFirst(memory));
            return;
        }
        long bytes = part.byteSize();
        try (RowGroupEncoder.RowGroups encoded =
                part.consumeSome(memory, Objects.requireNonNull(encoder)::encode)) {
            memory.releasePermit();
            file.append(partition, encoded.file(), bytes - part.byteSize());
        } catch (DeclinedException e) {
            LOG.warn(
                    "Rows of {} are encoded on the CPU, because {}.", table.name(), e.getMessage());
            declined = true;
        }
    }

    @Override
    public void finish() {
        partitions.finish();
        endPartition();
        rows.finish();
        memory.releasePermit();
        writing(
                () -> {
                    List<R> results = files.complete();
                    // From here on the files may be committed, even if this task fails.
                    completed = true;
                    results.forEach(output);
                });
    }

    /** The errors of Flink's checks and of the engine pass as they are. */
    private void writing(RunnableWithException work) {
        try {
            work.run();
        } catch (Exception e) {
            if (e instanceof RuntimeException unchecked && !(e instanceof UncheckedIOException)) {
                throw unchecked;
            }
            throw new FlinkRuntimeException("Cannot write a data file of " + table.name(), e);
        }
    }

    @Override
    public void close() {
        try (rows;
                partitions;
                gathered) {
            file.close();
            if (!completed) {
                abort();
            }
        }
    }

    /** An exception from closing a failed task would end the TaskManager. */
    private void abort() {
        try {
            files.abort();
        } catch (Exception e) {
            LOG.warn("A failed task leaves files in {} that no snapshot lists.", table.name(), e);
        }
    }
}
