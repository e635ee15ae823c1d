package io.flinkgpu.runtime.expand;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.Unnesting;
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
 * Joins each row with the elements of its array, multiset or map, in order. The host takes apart
 * the collections that the engine declines.
 */
@Internal
public final class UnnestStep implements Step<Batch> {
    /**
     * @param collectionColumn the last column of the input; the output starts with the others
     */
    public record Factory(int collectionColumn, Unnesting unnesting) implements StepFactory<Batch> {
        @Override
        public Step<Batch> create(StepContext context) {
            return new UnnestStep(this, context);
        }

        @Override
        public boolean needsWholeKeys() {
            return false;
        }
    }

    /** The kept columns of some rows, and their elements, each after the number of its row. */
    private record Opened(Batch rows, Batch elements, boolean onHost) {}

    /**
     * What an element counts for in a batch's size. The kernels' temporaries are estimated at
     * thrice that.
     */
    private static final int BYTES_PER_ELEMENT = 32;

    private final Factory plan;
    private final StepContext context;
    private final TaskMemory memory;
    private final BatchQueue pending = new BatchQueue();
    private final BatchQueue rows = new BatchQueue();
    private final BatchQueue elements = new BatchQueue();

    private UnnestStep(Factory plan, StepContext context) {
        this.plan = plan;
        this.context = context;
        this.memory = context.memory();
        if (plan.unnesting().hostReason().isPresent()) {
            context.expectHostWork();
        }
    }

    @Override
    public void add(Batch input) {
        pending.add(memory.hold(input));
    }

    @Override
    public void finish() {}

    @Override
    public @Nullable Batch next() {
        while (true) {
            if (elements.isEmpty()) {
                rows.close();
                if (pending.isEmpty()) {
                    return null;
                }
                pending.consumeOrHalve(memory, this::open).ifPresent(this::hold);
                continue;
            }
            Optional<Batch> joined = elements.consumeOrHalve(memory, this::join);
            if (joined.isPresent()) {
                return joined.get();
            }
        }
    }

    private void hold(Opened opened) {
        try (Batch kept = opened.rows();
                Batch found = opened.elements()) {
            if (opened.onHost()) {
                context.countHostEvaluated(kept.rowCount());
            }
            rows.add(memory.hold(kept.retain()));
            elements.add(memory.hold(found.retain()));
        }
    }

    /** Gives nothing for several rows whose elements might be too many for a batch. */
    private Optional<Opened> open(Batch batch) {
        try (Batch collections = batch.select(plan.collectionColumn())) {
            if (batch.rowCount() > 1
                    && plan.unnesting().mostElementsIn(collections.byteSize())
                            > memory.targetBatchBytes() / BYTES_PER_ELEMENT) {
                return Optional.empty();
            }
            Optional<Batch> byEngine = memory.engine().unnest(collections, plan.unnesting());
            Batch found = byEngine.orElseGet(() -> unnestOnHost(collections));
            return Optional.of(
                    new Opened(
                            batch.select(IntStream.range(0, plan.collectionColumn()).toArray()),
                            found,
                            byEngine.isEmpty()));
        }
    }

    private Batch unnestOnHost(Batch collections) {
        Engine engine = memory.engine();
        try (Batch onHost = engine.download(collections);
                Batch found = new Elements(plan.unnesting()).of(onHost, engine.hostAllocator())) {
            return engine.upload(found);
        }
    }

    /** Gives nothing if the copies of the rows would be larger than a batch. */
    private Optional<Batch> join(Batch some) {
        if (some.rowCount() > 1
                && (double) rows.byteSize() / rows.rowCount() * some.rowCount()
                        > memory.targetBatchBytes()) {
            return Optional.empty();
        }
        try (Batch copies =
                        rows.applyToFirst(
                                memory, kept -> memory.engine().gather(kept, some.column(0)));
                Batch values = some.select(IntStream.range(1, some.columnCount()).toArray())) {
            return Optional.of(copies.beside(values));
        }
    }

    @Override
    public void close() {
        pending.close();
        rows.close();
        elements.close();
    }
}
