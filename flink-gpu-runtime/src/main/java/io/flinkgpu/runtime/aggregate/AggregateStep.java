package io.flinkgpu.runtime.aggregate;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.NullBatches;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Computes GROUP BY and global aggregates. It reduces each batch by itself, and merges the partial
 * results. The output is the keys, then one column for each reduction, then those of the summaries.
 * Groups that outgrow the task's share of memory are merged in buckets.
 */
@Internal
public final class AggregateStep implements Step<Batch> {
    /** Which part of an aggregation a step does. */
    public enum Phase {
        /** Reduces rows, and may give a key more than once. Gives nothing for no input. */
        PARTIAL,
        /** Merges partial results, whose columns are laid out like the output. */
        FINAL,
        /** Both in one. */
        COMPLETE
    }

    /**
     * Groups rows of the given types.
     *
     * @param summaries none in the partial phase
     */
    public record Factory(
            Phase phase,
            List<LogicalType> inputTypes,
            int[] keys,
            List<Reduction> reductions,
            List<AggregateFinisher> summaries)
            implements StepFactory<Batch> {
        public Factory(
                Phase phase, List<LogicalType> inputTypes, int[] keys, List<Reduction> reductions) {
            this(phase, inputTypes, keys, reductions, List.of());
        }

        @Override
        public Step<Batch> create(StepContext context) {
            return new AggregateStep(this, context);
        }

        @Override
        public boolean needsWholeKeys() {
            return phase != Phase.PARTIAL;
        }
    }

    /** Groups that fill more of the limit would be merged again for every few new rows. */
    private static final double MERGEABLE_FRACTION = 0.75;

    private final Factory plan;
    private final StepContext context;
    private final TaskMemory memory;
    private final int[] mergeKeys;
    private final List<Reduction> mergeReductions;
    private final BatchQueue pending = new BatchQueue();
    private final BatchQueue partials = new BatchQueue();
    private final BatchQueue unsummarized = new BatchQueue();

    /** Whether the partial results are one batch with no key twice. */
    private boolean merged;

    private List<LogicalType> partialTypes = List.of();
    private @Nullable BucketedMerge buckets;
    private long mergeAtBytes;
    private boolean owesRow;
    private boolean finished;

    private AggregateStep(Factory plan, StepContext context) {
        this.plan = plan;
        this.context = context;
        this.memory = context.memory();
        int keyCount = plan.keys().length;
        this.mergeKeys = IntStream.range(0, keyCount).toArray();
        this.mergeReductions =
                IntStream.range(0, plan.reductions().size())
                        .mapToObj(i -> plan.reductions().get(i).merging(keyCount + i))
                        .toList();
        this.mergeAtBytes = memory.targetBatchBytes();
        this.owesRow = keyCount == 0 && plan.phase() != Phase.PARTIAL;
    }

    @Override
    public void add(Batch input) {
        owesRow = false;
        if (plan.phase() == Phase.FINAL) {
            keep(input);
            merged = false;
        } else {
            pending.add(memory.hold(input));
        }
    }

    @Override
    public void finish() {
        finished = true;
    }

    @Override
    public @Nullable Batch next() {
        if (unsummarized.isEmpty()) {
            Batch groups = nextGroups();
            if (groups == null || plan.summaries().isEmpty()) {
                return groups;
            }
            unsummarized.add(memory.hold(groups));
        }
        return unsummarized.consumeSome(memory, this::summarize);
    }

    private Batch summarize(Batch groups) {
        try (Scope made = new Scope()) {
            Batch all = groups;
            for (AggregateFinisher summary : plan.summaries()) {
                all = made.own(all.withColumnsOf(made.own(summary.of(memory.engine(), groups))));
            }
            return all.retain();
        }
    }

    private @Nullable Batch nextGroups() {
        while (!pending.isEmpty()) {
            int rowsBefore = pending.first().rowCount();
            Batch partial = pending.consumeSome(memory, this::reduce);
            if (plan.phase() == Phase.PARTIAL && partial.rowCount() > rowsBefore / 2) {
                // Keys that hardly repeat within a batch are not worth merging across batches.
                return partial;
            }
            merged = partials.isEmpty();
            keep(partial);
        }
        if (finished && owesRow) {
            owesRow = false;
            return memory.retry(this::reduceNothing);
        }
        if (buckets == null
                && !partials.isEmpty()
                && (finished || partials.byteSize() >= mergeAtBytes)) {
            if (plan.phase() == Phase.PARTIAL) {
                return mergeSome();
            }
            if (!mergeAll()) {
                buckets =
                        new BucketedMerge(
                                mergeKeys, partialTypes, this::merge, plan.summaries(), context);
            }
        }
        if (buckets != null) {
            if (finished || partials.byteSize() >= memory.targetBatchBytes() / 2) {
                buckets.add(partials);
            }
            return finished ? buckets.next() : null;
        }
        return finished && !partials.isEmpty() ? partials.takeFirst(memory) : null;
    }

    private void keep(Batch partial) {
        partialTypes = partial.types();
        partials.add(memory.hold(partial));
    }

    /** Merges what is cheap to merge, and gives it unless it is small enough to merge again. */
    private @Nullable Batch mergeSome() {
        partials.coalesceFirst(memory, 2 * mergeAtBytes);
        Batch result =
                merged ? partials.takeFirst(memory) : partials.consumeSome(memory, this::merge);
        if (finished || !partials.isEmpty() || result.byteSize() > mergeAtBytes / 2) {
            return result;
        }
        keep(result);
        merged = true;
        return null;
    }

    /** Leaves one batch with no key twice, or says that the groups are too large for that. */
    private boolean mergeAll() {
        long limit = context.share().workBytes();
        if (!merged) {
            // Merging starts once the partial results have passed the limit, by a batch at most.
            if (!partials.fits(limit + memory.targetBatchBytes(), partialTypes)) {
                return false;
            }
            try {
                partials.replaceAll(memory, this::merge);
            } catch (BatchTooLargeException e) {
                return false;
            }
            merged = true;
        }
        // Growing geometrically keeps the total work linear when there are many groups.
        mergeAtBytes = Math.min(limit, Math.max(mergeAtBytes, 3 * partials.byteSize()));
        return finished || partials.byteSize() <= limit * MERGEABLE_FRACTION;
    }

    private Batch reduce(Batch rows) {
        return memory.engine().groupAndReduce(rows, plan.keys(), plan.reductions());
    }

    private Batch merge(Batch rows) {
        return memory.engine().groupAndReduce(rows, mergeKeys, mergeReductions);
    }

    private Batch reduceNothing() {
        try (Batch empty = NullBatches.of(memory.engine(), plan.inputTypes(), 0)) {
            return reduce(empty);
        }
    }

    @Override
    public void close() {
        pending.close();
        partials.close();
        unsummarized.close();
        if (buckets != null) {
            buckets.close();
        }
    }
}
