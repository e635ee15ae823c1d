package io.flinkgpu.runtime.expand;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.RowNumbers;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.StepFactory;
import io.flinkgpu.runtime.window.FrameReduction;
import io.flinkgpu.runtime.window.WindowFrames;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.BigIntType;
import org.jspecify.annotations.Nullable;

/**
 * Repeats each row as often as one of its columns says, for EXCEPT ALL and INTERSECT ALL. The
 * copies come in order, in batches of the target size. It appends two BIGINT columns whose
 * difference is the number of this row's copies that remain, this one included.
 */
@Internal
public final class ReplicateStep implements Step<Batch> {
    /**
     * @param countColumn a BIGINT column that is never negative
     */
    public record Factory(int countColumn) implements StepFactory<Batch> {
        @Override
        public Step<Batch> create(StepContext context) {
            return new ReplicateStep(countColumn, context.memory());
        }
    }

    private static final int MOST_ROWS = 1 << 28;
    private static final FrameBoundary PASSED_TOTALS =
            FrameBoundary.after(List.of(new SortKey(0, true, true)));

    private final FrameReduction runningTotal;
    private final TaskMemory memory;
    private final BatchQueue pending = new BatchQueue();

    /** The batch that is being copied, with the running total of its counts as the last column. */
    private final BatchQueue current = new BatchQueue();

    private long given;
    private long total;
    private int batchRows;

    private ReplicateStep(int countColumn, TaskMemory memory) {
        this.runningTotal =
                new FrameReduction(
                        FrameBoundary.before(List.of()),
                        FrameBoundary.after(List.of(FrameReduction.POSITION)),
                        new Reduction(Reduction.Kind.SUM_FROM_ZERO, countColumn, new BigIntType()));
        this.memory = memory;
    }

    @Override
    public void add(Batch input) {
        if (input.rowCount() == 0) {
            input.close();
        } else {
            pending.add(memory.hold(input));
        }
    }

    @Override
    public void finish() {}

    @Override
    public @Nullable Batch next() {
        while (given == total) {
            current.close();
            if (pending.isEmpty()) {
                return null;
            }
            current.add(memory.hold(pending.consumeSome(memory, this::withTotals)));
            total = current.applyToFirst(memory, this::lastTotal);
            given = 0;
            long rowBytes = current.byteSize() / current.rowCount() + Long.BYTES;
            batchRows =
                    (int) Math.max(1, Math.min(MOST_ROWS, memory.targetBatchBytes() / rowBytes));
        }
        Batch copies = copySome();
        given += copies.rowCount();
        return copies;
    }

    private Batch copySome() {
        for (; Math.min(batchRows, total - given) > 1; batchRows /= 2) {
            try {
                return current.applyToFirst(memory, this::copy);
            } catch (BatchTooLargeException tryFewer) {
                continue;
            }
        }
        return memory.retryWithHost(() -> current.applyToFirst(memory, this::copy));
    }

    private Batch withTotals(Batch rows) {
        try (Batch totals = WindowFrames.reduce(memory.engine(), rows, List.of(runningTotal))) {
            return rows.withColumnsOf(totals);
        }
    }

    private long lastTotal(Batch rows) {
        try (Batch totals = rows.select(rows.columnCount() - 1);
                Batch last = memory.engine().slice(totals, rows.rowCount() - 1, rows.rowCount())) {
            return RowNumbers.download(memory.engine(), last.column(0))[0];
        }
    }

    private Batch copy(Batch rows) {
        Engine engine = memory.engine();
        try (Batch positions =
                        Batch.of(engine.sequence(given, (int) Math.min(batchRows, total - given)));
                Batch totals = rows.select(rows.columnCount() - 1);
                Column originals = engine.findBoundaries(totals, positions, PASSED_TOTALS);
                Batch copies = engine.gather(rows, originals)) {
            return copies.withColumnsOf(positions);
        }
    }

    @Override
    public void close() {
        pending.close();
        current.close();
    }
}
