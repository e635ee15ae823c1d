package io.flinkgpu.lakehouse.sink;

import io.flinkgpu.adapter.BatchesToRows;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.sort.SortStep;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.Terminal;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Brings each partition's rows together and keeps their order. The connector's own code tells a
 * row's partition, so that every transform is exact, and only the columns that it reads go to the
 * host. Rows pass straight through for as long as all of them belong to one partition.
 */
final class PartitionSorter implements Terminal {
    /** A row's sort key is the number of its partition, followed by its own in this many bits. */
    private static final int ROW_BITS = 40;

    private final TaskMemory memory;
    private final int[] tableColumns;
    private final int[] partitionColumns;
    private final ObjIntConsumer<SpillableBatch> output;
    private final Terminal partitionRows;
    private final Step<Batch> sort;

    /** For each partition, how many of its rows have not been passed on. */
    private long[] waiting = new long[1];

    private int current;
    private RawBuffer sortKeys = RawBuffer.empty();
    private int rowInBatch;

    /**
     * @param output takes rows and the number of their partition, and closes the rows
     */
    PartitionSorter(
            RowType table,
            int[] partitionColumns,
            ToIntFunction<RowData> partitionOf,
            StepContext context,
            ObjIntConsumer<SpillableBatch> output) {
        this.memory = context.memory();
        this.tableColumns = IntStream.range(0, table.getFieldCount()).toArray();
        this.partitionColumns = partitionColumns;
        this.output = output;
        List<Integer> fetched = Arrays.stream(partitionColumns).boxed().toList();
        ProjectedRowData tableRow =
                ProjectedRowData.from(Arrays.stream(tableColumns).map(fetched::indexOf).toArray());
        this.partitionRows =
                new BatchesToRows.Factory(fetched.stream().map(table::getTypeAt).toList())
                        .create(
                                context,
                                row -> count(partitionOf.applyAsInt(tableRow.replaceRow(row))));
        this.sort =
                new SortStep.Factory(
                                List.of(new SortKey(tableColumns.length, true, true)),
                                0,
                                Long.MAX_VALUE)
                        .create(context);
    }

    @Override
    public void write(Batch batch) {
        if (partitionColumns.length == 0) {
            output.accept(memory.hold(batch), 0);
            return;
        }
        try (BatchQueue input = new BatchQueue();
                ColumnBuilder keys =
                        new ColumnBuilder(
                                memory.engine().hostAllocator(),
                                new BigIntType(false),
                                batch.rowCount())) {
            input.add(memory.hold(batch));
            sortKeys = memory.retry(keys::allocateValues);
            rowInBatch = 0;
            partitionRows.write(input.applyToFirst(memory, rows -> rows.select(partitionColumns)));
            if (waiting.length == 1) {
                waiting[0] = 0;
                output.accept(input.removeFirst(), 0);
                return;
            }
            try (Batch hostKeys = Batch.of(keys.build())) {
                sort.add(input.consumeFirst(memory, rows -> withKeys(rows, hostKeys)));
            }
        }
        passOnSorted();
    }

    private void count(int partition) {
        if (partition >= waiting.length) {
            waiting = Arrays.copyOf(waiting, 2 * partition);
        }
        sortKeys.putLong(rowInBatch++, ((long) partition << ROW_BITS) + waiting[partition]++);
    }

    private Batch withKeys(Batch rows, Batch hostKeys) {
        try (Batch keys = memory.engine().upload(hostKeys)) {
            return rows.withColumnsOf(keys);
        }
    }

    @Override
    public void finish() {
        sort.finish();
        passOnSorted();
    }

    private void passOnSorted() {
        for (Batch next = sort.next(); next != null; next = sort.next()) {
            try (BatchQueue sorted = new BatchQueue()) {
                try (Batch withKeys = next) {
                    sorted.add(memory.hold(withKeys.select(tableColumns)));
                }
                cutIntoPartitions(sorted);
            }
        }
    }

    private void cutIntoPartitions(BatchQueue sorted) {
        int rows = sorted.first().rowCount();
        for (int from = 0; from < rows; ) {
            while (waiting[current] == 0) {
                current++;
            }
            int count = (int) Math.min(waiting[current], rows - from);
            waiting[current] -= count;
            output.accept(
                    count == rows
                            ? sorted.removeFirst()
                            : sorted.sliceFirst(memory, from, from + count),
                    current);
            from += count;
        }
    }

    @Override
    public void close() {
        try (partitionRows) {
            sort.close();
        }
    }
}
