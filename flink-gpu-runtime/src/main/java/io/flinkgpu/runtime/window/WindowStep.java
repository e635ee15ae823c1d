package io.flinkgpu.runtime.window;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.RowNumbers;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Implements OVER windows: it appends a column for each window function to rows that arrive sorted,
 * and keeps their order. It gives rows as soon as their partitions have ended. Partitions that
 * outgrow the task's share of memory are worked on in chunks.
 */
@Internal
public final class WindowStep implements Step<Batch> {
    /**
     * @param partition the keys that no frame crosses
     * @param keptColumns how many of the input's first columns the output starts with
     */
    public record Factory(List<SortKey> partition, int keptColumns, List<FrameReduction> calls)
            implements StepFactory<Batch> {
        @Override
        public Step<Batch> create(StepContext context) {
            return new WindowStep(this, context);
        }

        /** Borrows both. */
        Batch output(Batch rows, Batch results) {
            try (Batch kept = rows.select(IntStream.range(0, keptColumns).toArray())) {
                return kept.withColumnsOf(results);
            }
        }
    }

    private final Factory plan;
    private final StepContext context;
    private final TaskMemory memory;
    private final Scope resources = new Scope();
    private final BatchQueue incoming = resources.own(new BatchQueue());

    /** Rows from the start of a partition on. */
    private final BatchQueue gathered = resources.own(new BatchQueue());

    /** A copy of the last of them. */
    private final BatchQueue lastRow = resources.own(new BatchQueue());

    private List<LogicalType> types = List.of();
    private @Nullable ChunkedWindow chunked;
    private boolean finished;

    private WindowStep(Factory plan, StepContext context) {
        this.plan = plan;
        this.context = context;
        this.memory = context.memory();
    }

    @Override
    public void add(Batch input) {
        types = input.types();
        incoming.add(memory.hold(input));
    }

    @Override
    public void finish() {
        finished = true;
    }

    @Override
    public @Nullable Batch next() {
        if (chunked != null) {
            Batch batch = chunked.next();
            if (batch != null) {
                return batch;
            }
            chunked.close();
            chunked = null;
        }
        if (!gatherWholePartitions()) {
            return null;
        }
        if (gathered.fits(context.share().workBytes() + memory.targetBatchBytes(), types)) {
            try {
                return gathered.consumeAll(memory, this::reduceWhole);
            } catch (BatchTooLargeException inChunksThen) {
                return startChunks();
            }
        }
        return startChunks();
    }

    private @Nullable Batch startChunks() {
        chunked = new ChunkedWindow(plan, gathered, context);
        return chunked.next();
    }

    private Batch reduceWhole(Batch rows) {
        try (Batch results = WindowFrames.reduce(memory.engine(), rows, plan.calls())) {
            return plan.output(rows, results);
        }
    }

    /** Says whether the gathered rows now end with a partition. */
    private boolean gatherWholePartitions() {
        while (!incoming.isEmpty()) {
            int rows = incoming.first().rowCount();
            if (!plan.partition().isEmpty() && rows > 0) {
                if (!gathered.isEmpty() && gatherRestOfPartition()) {
                    return true;
                }
                lastRow.close();
                lastRow.add(incoming.sliceFirst(memory, rows - 1, rows));
            }
            gathered.add(incoming.removeFirst());
        }
        return finished && !gathered.isEmpty();
    }

    /**
     * Changes nothing if the partition lasts through the next batch, or if there is no room to cut
     * that.
     */
    private boolean gatherRestOfPartition() {
        int rows = incoming.first().rowCount();
        try {
            int rest =
                    incoming.applyToFirst(
                            memory,
                            batch ->
                                    lastRow.applyToFirst(
                                            memory, last -> countInPartition(batch, last)));
            if (rest > 0 && rest < rows) {
                try (SpillableBatch front = incoming.sliceFirst(memory, 0, rest);
                        SpillableBatch back = incoming.sliceFirst(memory, rest, rows)) {
                    gathered.add(front.share());
                    incoming.replaceFirst(1, back.share());
                }
            }
            return rest < rows;
        } catch (BatchTooLargeException e) {
            return false;
        }
    }

    private int countInPartition(Batch batch, Batch row) {
        Engine engine = memory.engine();
        try (Column end =
                engine.findBoundaries(batch, row, FrameBoundary.after(plan.partition()))) {
            return (int) RowNumbers.download(engine, end)[0];
        }
    }

    @Override
    public void close() {
        resources.close();
        if (chunked != null) {
            chunked.close();
        }
    }
}
