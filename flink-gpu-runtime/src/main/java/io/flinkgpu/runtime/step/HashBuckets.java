package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.TaskMemory;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * Divides rows into buckets of spillable batches by the hash of their keys, for joins and
 * aggregates that do not fit in memory.
 *
 * <p>The engines have one hash, and the rows of a task or of a bucket already agree in its
 * remainder. Each level of division therefore hashes the first key once more, which stirs the bits,
 * and takes the remainder by an odd prime, which depends on all of them.
 */
@Internal
public final class HashBuckets implements AutoCloseable {
    private static final int[] PRIMES = {3, 5, 7, 11, 13, 17, 23, 31, 43, 61};

    /** More buckets would cut a batch into pieces whose fixed costs outweigh their data. */
    private static final long MIN_PIECE_BYTES = 16 << 10;

    private final int[] hashedColumns;
    private final List<BatchQueue> buckets;

    /** Rows with equal keys get the same bucket wherever the level and the count are the same. */
    public HashBuckets(int[] keys, int level, int count) {
        this.hashedColumns = Arrays.copyOf(keys, keys.length + level + 1);
        Arrays.fill(hashedColumns, keys.length, hashedColumns.length, keys[0]);
        this.buckets = Stream.generate(BatchQueue::new).limit(count).toList();
    }

    /** A count that is at least the wanted one, as far as the size of batches allows. */
    public static int countFor(double wanted, TaskMemory memory) {
        double goal = Math.min(wanted, (double) memory.targetBatchBytes() / MIN_PIECE_BYTES);
        return Arrays.stream(PRIMES)
                .filter(prime -> prime >= goal)
                .findFirst()
                .orElse(PRIMES[PRIMES.length - 1]);
    }

    /**
     * Empties the queue into the buckets.
     *
     * @param preparation retryable work that makes the rows to divide from each borrowed batch
     */
    public void distribute(BatchQueue source, TaskMemory memory, UnaryOperator<Batch> preparation) {
        while (!source.isEmpty()) {
            source.coalesceFirst(memory, memory.targetBatchBytes());
            List<Batch> pieces =
                    source.consumeSome(
                            memory,
                            batch -> {
                                try (Batch rows = preparation.apply(batch)) {
                                    return memory.engine()
                                            .partition(rows, hashedColumns, buckets.size());
                                }
                            });
            try (Scope unheld = new Scope()) {
                pieces.forEach(unheld::own);
                for (int i = 0; i < pieces.size(); i++) {
                    try (Batch piece = pieces.get(i)) {
                        if (piece.rowCount() > 0) {
                            buckets.get(i).add(memory.hold(piece.retain()));
                        }
                    }
                }
            }
        }
    }

    public int count() {
        return buckets.size();
    }

    /** Hands the rows of a bucket to the caller. */
    public BatchQueue take(int bucket) {
        return buckets.get(bucket).moveTo(new BatchQueue());
    }

    @Override
    public void close() {
        buckets.forEach(BatchQueue::close);
    }
}
