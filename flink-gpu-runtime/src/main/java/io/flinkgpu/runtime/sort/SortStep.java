package io.flinkgpu.runtime.sort;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Implements ORDER BY and top-N: it sorts its whole input, and gives the rows from an offset up to
 * an end. Input that outgrows the task's share of memory is sorted in runs, which are merged.
 */
@Internal
public final class SortStep implements Step<Batch> {
    /**
     * @param end the position after the last row wanted, or {@link Long#MAX_VALUE} for all
     */
    public record Factory(List<SortKey> keys, long offset, long end) implements StepFactory<Batch> {
        @Override
        public Step<Batch> create(StepContext context) {
            return new SortStep(this, context);
        }

        @Override
        public boolean needsWholeKeys() {
            return false;
        }
    }

    private final Factory plan;
    private final StepContext context;
    private final TaskMemory memory;
    private final BatchQueue pending = new BatchQueue();
    private final BatchQueue candidates = new BatchQueue();
    private List<LogicalType> types = List.of();
    private @Nullable ExternalSort external;
    private boolean finished;

    private SortStep(Factory plan, StepContext context) {
        this.plan = plan;
        this.context = context;
        this.memory = context.memory();
    }

    @Override
    public void add(Batch input) {
        types = input.types();
        boolean worthTrimming = input.rowCount() / 2 > plan.end();
        (worthTrimming ? pending : candidates).add(memory.hold(input));
    }

    @Override
    public void finish() {
        finished = true;
    }

    @Override
    public @Nullable Batch next() {
        while (!pending.isEmpty()) {
            candidates.add(memory.hold(pending.consumeSome(memory, rows -> sort(rows, 0))));
        }
        if (external == null && !candidates.isEmpty()) {
            long limit = context.share().workBytes();
            boolean worthTrimming =
                    candidates.rowCount() / 2 > plan.end()
                            && candidates.byteSize() > memory.targetBatchBytes();
            if (!candidates.fits(
                    worthTrimming ? limit + memory.targetBatchBytes() : limit, types)) {
                external = new ExternalSort(plan, limit, rows -> sort(rows, 0), context);
            } else {
                try {
                    if (finished) {
                        return candidates.consumeAll(memory, rows -> sort(rows, plan.offset()));
                    }
                    if (worthTrimming) {
                        candidates.replaceAll(memory, rows -> sort(rows, 0));
                    }
                } catch (BatchTooLargeException e) {
                    external =
                            new ExternalSort(
                                    plan,
                                    candidates.byteSize() / 2,
                                    rows -> sort(rows, 0),
                                    context);
                }
            }
        }
        if (external == null) {
            return null;
        }
        external.add(candidates, finished);
        return finished ? external.next() : null;
    }

    private Batch sort(Batch all, long offset) {
        Engine engine = memory.engine();
        int to = (int) Math.min(plan.end(), all.rowCount());
        int from = (int) Math.min(offset, to);
        try (Batch rows = TopCandidates.of(engine, all, plan.keys(), to);
                Batch order = Batch.of(engine.sortOrder(rows, plan.keys()));
                Batch wanted =
                        to - from == rows.rowCount()
                                ? order.retain()
                                : engine.slice(order, from, to)) {
            return engine.gather(rows, wanted.column(0));
        }
    }

    @Override
    public void close() {
        pending.close();
        candidates.close();
        if (external != null) {
            external.close();
        }
    }
}
