package io.flinkgpu.runtime.sort;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Sorts more rows than fit in memory: makes sorted runs, and merges a limited number at a time. */
final class ExternalSort implements AutoCloseable {
    private static final int MIN_FAN_IN = 4;
    private static final int MAX_FAN_IN = 64;

    /** The fan-in shrinks to keep pieces above the size at which their fixed costs dominate. */
    private static final long USEFUL_PIECE_BYTES = 16 << 10;

    /** Keeps a round of single bytes within a column's rows, and its strings within their bytes. */
    private static final long MAX_WORK_BYTES = 1L << 30;

    private final SortStep.Factory plan;
    private final UnaryOperator<Batch> sort;
    private final TaskMemory memory;
    private final int fanIn;
    private final Deque<SortedRun> runs = new ArrayDeque<>();

    /** Keeps the wanted range of the merged rows. */
    private final Step<Batch> range;

    private long workBytes;
    private @Nullable RunMerge lastMerge;

    /**
     * @param workBytes the most to sort at once
     * @param sort retryable work that sorts a borrowed batch, and may drop rows past the end
     */
    ExternalSort(
            SortStep.Factory plan, long workBytes, UnaryOperator<Batch> sort, StepContext context) {
        this.plan = plan;
        this.sort = sort;
        this.memory = context.memory();
        this.workBytes = Math.min(workBytes, MAX_WORK_BYTES);

        this.fanIn =
                (int)
                        Math.max(
                                MIN_FAN_IN,
                                Math.min(MAX_FAN_IN, this.workBytes / 2 / USEFUL_PIECE_BYTES));

        this.range = new LimitStep.Factory(plan.offset(), plan.end(), true).create(context);
        context.count(MemoryMetric.EXTERNAL_SORTS);
    }

    /**
     * Makes runs from the queue. Unless they are the last, rows that do not fill one stay there.
     */
    void add(BatchQueue rows, boolean last) {
        while (!rows.isEmpty() && (last || rows.byteSize() >= workBytes)) {
            if (rows.first().byteSize() > workBytes && rows.first().rowCount() > 1) {
                rows.halveFirst(memory);
                continue;
            }
            // The result may gain validity bits. Halving it for those would only bring its parts
            // back.
            rows.coalesceFirst(memory, workBytes);
            Optional<Batch> sorted =
                    rows.consumeOrHalve(memory, batch -> Optional.of(sort.apply(batch)));
            if (sorted.isPresent()) {
                newRun().append(sorted.get(), plan.keys(), pieceBytes(), memory);
            } else {
                // The engine has less room than the share promises, and merging needs more than
                // sorting.
                workBytes = Math.max(1, rows.first().byteSize() / 2);
            }
        }
    }

    /** Half of a round is what it reads, and half what it carries over: a piece for each run. */
    private long pieceBytes() {
        return Math.max(1, workBytes / 2 / fanIn);
    }

    /** The next rows in order, or null after the last. No rows may be added after this call. */
    @Nullable Batch next() {
        if (lastMerge == null) {
            while (runs.size() > fanIn) {
                mergeIntoRun(Math.min(fanIn, runs.size() - fanIn + 1));
            }
            lastMerge = merge(runs.size());
        }
        Batch merged = range.isSatisfied() ? null : lastMerge.next();
        if (merged == null) {
            lastMerge.close();
            return null;
        }
        range.add(merged);
        return range.next();
    }

    private void mergeIntoRun(int count) {
        try (RunMerge merge = merge(count)) {
            SortedRun run = newRun();
            while (run.pieces().rowCount() < plan.end()) {
                Batch merged = merge.next();
                if (merged == null) {
                    return;
                }
                run.append(merged, plan.keys(), pieceBytes(), memory);
            }
        }
    }

    private RunMerge merge(int count) {
        try (Scope scope = new Scope()) {
            List<SortedRun> oldest = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                oldest.add(scope.own(runs.remove()));
            }
            return new RunMerge(oldest, plan.keys(), workBytes / 2, memory);
        }
    }

    private SortedRun newRun() {
        runs.add(new SortedRun());
        return runs.getLast();
    }

    @Override
    public void close() {
        range.close();
        runs.forEach(SortedRun::close);
        if (lastMerge != null) {
            lastMerge.close();
        }
    }
}
