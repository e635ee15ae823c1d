package io.flinkgpu.runtime.aggregate;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.HashBuckets;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Merges the partial results of an aggregate when there are more groups than fit in memory. It
 * divides them by key and merges one bucket at a time, dividing again any that is too large. Each
 * further division merges the batches that it reads. A bucket that is too large with only one key,
 * or none, is an {@link OversizedGroup}.
 */
final class BucketedMerge implements AutoCloseable {
    /** The total is unknown at first. This many cost little, and seldom need a second division. */
    private static final int FIRST_COUNT = 23;

    /** More levels than any data needs, unless its keys share all the bits of their hash. */
    private static final int MAX_LEVEL = 24;

    private final int[] keys;
    private final List<LogicalType> types;
    private final UnaryOperator<Batch> merge;
    private final OversizedGroup largeGroup;
    private final StepContext context;
    private final TaskMemory memory;
    private final Deque<Bucket> unmerged = new ArrayDeque<>();
    private @Nullable HashBuckets filling;

    private record Bucket(BatchQueue rows, int level) {}

    /**
     * @param merge retryable work that gives each key of a borrowed batch once
     */
    BucketedMerge(
            int[] keys,
            List<LogicalType> types,
            UnaryOperator<Batch> merge,
            List<AggregateFinisher> summaries,
            StepContext context) {
        this.keys = keys;
        this.types = types;
        this.merge = merge;
        this.context = context;
        this.memory = context.memory();
        this.largeGroup = new OversizedGroup(merge, summaries, context);
        if (keys.length == 0) {
            unmerged.add(new Bucket(new BatchQueue(), 0));
        } else {
            this.filling = new HashBuckets(keys, 0, HashBuckets.countFor(FIRST_COUNT, memory));
            context.count(MemoryMetric.PARTITIONED_AGGREGATES);
        }
    }

    /** Empties the queue. No rows may come after the first call of {@link #next}. */
    void add(BatchQueue partials) {
        if (partials.isEmpty()) {
            return;
        }
        if (keys.length == 0) {
            partials.moveTo(unmerged.getFirst().rows());
        } else {
            requireNonNull(filling).distribute(partials, memory, Batch::retain);
        }
    }

    /** The groups of the next bucket, or null after the last. */
    @Nullable Batch next() {
        if (filling != null) {
            enqueue(filling, 0);
            filling = null;
        }
        while (!unmerged.isEmpty()) {
            Bucket bucket = unmerged.pop();
            try (BatchQueue rows = bucket.rows()) {
                long limit = context.share().workBytes();
                if (bucket.level() == MAX_LEVEL) {
                    return memory.retryWithHost(() -> rows.consumeAll(memory, merge));
                }
                if (rows.fits(limit, types)) {
                    try {
                        return rows.consumeAll(memory, merge);
                    } catch (BatchTooLargeException e) {
                        limit = rows.byteSize() / 2 + 1;
                    }
                }
                if (keys.length == 0 || rows.rowCount() == 1 || hasOneKey(rows)) {
                    return largeGroup.merge(rows);
                }
                divide(rows, bucket.level() + 1, limit);
            }
        }
        return null;
    }

    private boolean hasOneKey(BatchQueue rows) {
        try (BatchQueue unread = rows.share();
                BatchQueue seen = new BatchQueue()) {
            while (!unread.isEmpty() && seen.rowCount() <= 1) {
                seen.add(memory.hold(unread.consumeFirst(memory, this::distinctKeys)));
                seen.replaceAll(memory, this::distinctKeys);
            }
            return seen.rowCount() == 1;
        } catch (BatchTooLargeException manyKeys) {
            return false;
        }
    }

    /** The keys are the first columns. */
    private Batch distinctKeys(Batch rows) {
        return memory.engine().groupAndReduce(rows, keys, List.of());
    }

    private void divide(BatchQueue rows, int level, long limit) {
        context.count(MemoryMetric.PARTITIONED_AGGREGATES);
        context.count(MemoryMetric.REPARTITIONS);
        int count = HashBuckets.countFor(2.0 * rows.byteSize() / limit, memory);
        try (HashBuckets buckets = new HashBuckets(keys, level, count)) {
            buckets.distribute(rows, memory, merge);
            enqueue(buckets, level);
        }
    }

    private void enqueue(HashBuckets buckets, int level) {
        for (int i = 0; i < buckets.count(); i++) {
            BatchQueue rows = buckets.take(i);
            if (!rows.isEmpty()) {
                unmerged.push(new Bucket(rows, level));
            }
        }
    }

    @Override
    public void close() {
        if (filling != null) {
            filling.close();
        }
        unmerged.forEach(bucket -> bucket.rows().close());
    }
}
