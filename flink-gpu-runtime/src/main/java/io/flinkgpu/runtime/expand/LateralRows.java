package io.flinkgpu.runtime.expand;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins the rows of a batch with those that a table function gave for them. The outer columns are
 * copied on the engine, a batch's worth at a time.
 */
final class LateralRows implements AutoCloseable {
    private final TaskMemory memory;
    private final boolean numbered;
    private final BatchQueue outer = new BatchQueue();
    private final BatchQueue results = new BatchQueue();

    /**
     * @param numbered whether there are outer columns, so that each result starts with the number
     *     of its outer row
     */
    LateralRows(TaskMemory memory, boolean numbered) {
        this.memory = memory;
        this.numbered = numbered;
    }

    /** Takes over the rows to which further results belong. Earlier results have been joined. */
    void startWith(Batch rows) {
        try (rows) {
            outer.close();
            if (numbered) {
                outer.add(memory.hold(rows.retain()));
            }
        }
    }

    /** Takes over some results. */
    void add(Batch some) {
        results.add(memory.hold(some));
    }

    /** The next joined rows, which the caller closes, or null once all results are joined. */
    @Nullable Batch next() {
        while (!results.isEmpty()) {
            if (!numbered) {
                return results.takeFirst(memory);
            }
            Optional<Batch> joined = results.consumeOrHalve(memory, this::join);
            if (joined.isPresent()) {
                return joined.get();
            }
        }
        return null;
    }

    /** Gives nothing if the copies of the rows would be larger than a batch. */
    private Optional<Batch> join(Batch some) {
        if (some.rowCount() > 1
                && (double) outer.byteSize() / outer.rowCount() * some.rowCount()
                        > memory.targetBatchBytes()) {
            return Optional.empty();
        }
        try (Batch copies =
                        outer.applyToFirst(
                                memory, rows -> memory.engine().gather(rows, some.column(0)));
                Batch values = some.select(IntStream.range(1, some.columnCount()).toArray())) {
            return Optional.of(copies.withColumnsOf(values));
        }
    }

    /** Drops what is held. It can then start again. */
    @Override
    public void close() {
        outer.close();
        results.close();
    }
}
