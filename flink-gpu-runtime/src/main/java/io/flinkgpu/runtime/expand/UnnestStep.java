package io.flinkgpu.runtime.expand;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.UnnestSpec;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Implements UNNEST: it joins each row with the elements of its array, multiset or map, in order.
 */
@Internal
public final class UnnestStep implements Step<Batch> {
    /**
     * @param collectionColumn the last column of the input; the output starts with the others
     */
    public record Factory(int collectionColumn, UnnestSpec unnesting)
            implements StepFactory<Batch> {
        @Override
        public Step<Batch> create(StepContext context) {
            return new UnnestStep(this, context.memory());
        }

        @Override
        public boolean needsWholeKeys() {
            return false;
        }
    }

    private record Opened(Batch rows, Batch elements) {}

    /** What an element counts for in a batch's size, with its numbers and temporaries. */
    private static final int BYTES_PER_ELEMENT = 32;

    private final Factory plan;
    private final TaskMemory memory;
    private final boolean numbered;
    private final BatchQueue pending = new BatchQueue();
    private final LateralRows joined;

    private UnnestStep(Factory plan, TaskMemory memory) {
        this.plan = plan;
        this.memory = memory;
        this.numbered = plan.collectionColumn() > 0;
        this.joined = new LateralRows(memory, numbered);
    }

    @Override
    public void add(Batch input) {
        pending.add(memory.hold(input));
    }

    @Override
    public void finish() {}

    @Override
    public @Nullable Batch next() {
        Batch next = joined.next();
        while (next == null) {
            joined.close();
            if (pending.isEmpty()) {
                return null;
            }
            pending.consumeOrHalve(memory, this::open).ifPresent(this::hold);
            next = joined.next();
        }
        return next;
    }

    private void hold(Opened opened) {
        try (Batch elements = opened.elements()) {
            joined.startWith(opened.rows());
            joined.add(elements.retain());
        }
    }

    /** Gives nothing for several rows whose elements are too many for a batch. */
    private Optional<Opened> open(Batch batch) {
        boolean divisible = batch.rowCount() > 1;
        int mostRows =
                (int)
                        Math.min(
                                Integer.MAX_VALUE - 1,
                                divisible
                                        ? memory.targetBatchBytes() / BYTES_PER_ELEMENT
                                        : Long.MAX_VALUE);
        int last = plan.collectionColumn();
        Optional<Batch> elements =
                memory.engine().unnest(batch.column(last), plan.unnesting(), numbered, mostRows);
        checkState(
                divisible || elements.isPresent(),
                "UNNEST met a multiset with 2^31 elements or more. List 'correlate' in '%s' to leave it to Flink",
                GpuOptions.DISABLED.key());
        return elements.map(
                found -> new Opened(batch.select(IntStream.range(0, last).toArray()), found));
    }

    @Override
    public void close() {
        pending.close();
        joined.close();
    }
}
