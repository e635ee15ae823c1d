package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.IncomingBatches;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * A queue of spillable batches, in which steps keep their state between calls. It owns the batches
 * until they are taken.
 */
@Internal
public final class BatchQueue implements AutoCloseable {
    /**
     * Leaves room below the 2^31 at which a column's rows, or the slots of their hash table, end.
     */
    private static final long MAX_ROWS = 1L << 29;

    private static final long MAX_STRING_BYTES = 2_000_000_000;

    private final Deque<SpillableBatch> handles = new ArrayDeque<>();
    private long rowCount;
    private long byteSize;

    /** Takes over the handle. */
    public void add(SpillableBatch handle) {
        handles.addLast(handle);
        count(handle, 1);
    }

    public boolean isEmpty() {
        return handles.isEmpty();
    }

    public int size() {
        return handles.size();
    }

    public long rowCount() {
        return rowCount;
    }

    public long byteSize() {
        return byteSize;
    }

    /** The bytes, or for rows without columns those of a column that a later step may make. */
    long weight() {
        return weight(byteSize, rowCount);
    }

    private static long weight(long bytes, long rows) {
        return bytes > 0 ? bytes : rows * Long.BYTES;
    }

    /** Whether the rows, which have these types, can be one batch of at most that many bytes. */
    public boolean fits(long bytes, List<LogicalType> types) {
        return rowCount <= 1
                || byteSize <= bytes
                        && rowCount <= MAX_ROWS
                        && stringBytes(types) <= MAX_STRING_BYTES;
    }

    /** An upper bound, for all the strings and lists together. */
    private long stringBytes(List<LogicalType> types) {
        return types.stream().anyMatch(type -> leastBytes(type) == 0)
                ? byteSize - rowCount * types.stream().mapToLong(BatchQueue::leastBytes).sum()
                : 0;
    }

    /** What a value takes at least. The GPU may hold a timestamp in half its width. */
    private static long leastBytes(LogicalType type) {
        return type.is(LogicalTypeFamily.TIMESTAMP) ? Long.BYTES : PhysicalType.of(type).width();
    }

    /** Hands the first handle to the caller. */
    public SpillableBatch removeFirst() {
        SpillableBatch handle = handles.removeFirst();
        count(handle, -1);
        return handle;
    }

    /** Hands every batch to the end of the other queue. */
    public BatchQueue moveTo(BatchQueue other) {
        while (!isEmpty()) {
            other.add(removeFirst());
        }
        return other;
    }

    /** A new queue with handles on the same batches, which the caller closes. */
    public BatchQueue share() {
        BatchQueue copy = new BatchQueue();
        handles.forEach(handle -> copy.add(handle.share()));
        return copy;
    }

    /** Borrowed. */
    public SpillableBatch first() {
        return handles.getFirst();
    }

    /** Asks for those of the first batches that are in other processes. */
    public IncomingBatches demandFirst(int count) {
        return IncomingBatches.of(handles.stream().limit(count).toList());
    }

    /** Removes the first batch and hands it to the caller. */
    public Batch takeFirst(TaskMemory memory) {
        return consumeFirst(memory, Batch::retain);
    }

    /**
     * Applies retryable work to the first batch and drops the batch.
     *
     * @throws BatchTooLargeException with the queue unchanged
     */
    public <T> T consumeFirst(TaskMemory memory, Function<Batch, T> work) {
        T result = applyToFirst(memory, work);
        dropFirst();
        return result;
    }

    /**
     * Applies retryable work to the first batch and drops the batch. While the batch is too large,
     * halves it: the work then sees its first rows only, and the rest stay at the front.
     */
    public <T> T consumeSome(TaskMemory memory, Function<Batch, T> work) {
        Optional<T> result = Optional.empty();
        while (result.isEmpty()) {
            result = consumeOrHalve(memory, batch -> Optional.of(work.apply(batch)));
        }
        return result.get();
    }

    /**
     * Like {@link #consumeSome}, for work that may itself find the batch too large and say so by
     * giving nothing. One call halves the batch at most once, and then gives nothing too.
     */
    public <T> Optional<T> consumeOrHalve(TaskMemory memory, Function<Batch, Optional<T>> work) {
        try {
            Optional<T> result = applyToFirst(memory, work);
            if (result.isPresent()) {
                dropFirst();
                return result;
            }
        } catch (BatchTooLargeException e) {
            if (first().rowCount() < 2) {
                Optional<T> result = memory.retryWithHost(() -> applyToFirst(memory, work));
                dropFirst();
                return Optional.of(result.orElseThrow(() -> e));
            }
        }
        halveFirst(memory);
        return Optional.empty();
    }

    /** Applies retryable work to the first batch, and keeps the batch. */
    public <T> T applyToFirst(TaskMemory memory, Function<Batch, T> work) {
        return memory.retry(
                () -> {
                    try (SpillableBatch.Lease lease = first().lease(memory)) {
                        return work.apply(lease.batch());
                    }
                });
    }

    /**
     * Applies retryable work to all the rows as one batch, and empties the queue.
     *
     * @throws BatchTooLargeException with the same rows in the queue
     */
    public <T> T consumeAll(TaskMemory memory, Function<Batch, T> work) {
        joinFirst(memory, size());
        return consumeFirst(memory, work);
    }

    /** Replaces the rows with what retryable work makes of them. A failure loses none of them. */
    public void replaceAll(TaskMemory memory, UnaryOperator<Batch> work) {
        joinFirst(memory, size());
        replaceFirst(1, memory.hold(applyToFirst(memory, work)));
    }

    /** Removes as many of the first batches as fit the target size, at least one, as one batch. */
    public Batch takeCoalesced(TaskMemory memory) {
        int fitting = countFitting(memory.targetBatchBytes());
        demandFirst(Math.max(1, fitting)).await(memory);
        for (int attempt = fitting; attempt > 1; attempt /= 2) {
            int count = attempt;
            try {
                Batch batch = memory.retry(() -> concatenateFirst(memory, count));
                for (int i = 0; i < count; i++) {
                    dropFirst();
                }
                return batch;
            } catch (BatchTooLargeException tryFewer) {
                continue;
            }
        }
        return takeFirst(memory);
    }

    /** Makes one batch of as many of the first as fit the bytes, and the engine. */
    public void coalesceFirst(TaskMemory memory, long bytes) {
        for (int count = countFitting(Math.min(bytes, MAX_STRING_BYTES)); count > 1; count /= 2) {
            try {
                joinFirst(memory, count);
                return;
            } catch (BatchTooLargeException tryFewer) {
                continue;
            }
        }
    }

    private int countFitting(long limit) {
        int fitting = 0;
        long bytes = 0;
        long rows = 0;
        for (SpillableBatch handle : handles) {
            bytes += weight(handle.byteSize(), handle.rowCount());
            rows += handle.rowCount();
            if (bytes > limit || rows > MAX_ROWS) {
                break;
            }
            fitting++;
        }
        return fitting;
    }

    private void joinFirst(TaskMemory memory, int count) {
        if (count > 1) {
            replaceFirst(count, memory.hold(memory.retry(() -> concatenateFirst(memory, count))));
        }
    }

    /** Drops the first batches, and takes over a handle in their place. */
    public void replaceFirst(int count, SpillableBatch replacement) {
        try {
            for (int i = 0; i < count; i++) {
                dropFirst();
            }
        } finally {
            handles.addFirst(replacement);
            count(replacement, 1);
        }
    }

    private Batch concatenateFirst(TaskMemory memory, int count) {
        try (Scope leases = new Scope()) {
            List<Batch> batches =
                    handles.stream()
                            .limit(count)
                            .map(handle -> leases.own(handle.lease(memory)).batch())
                            .toList();
            return memory.engine().concatenate(batches);
        }
    }

    /** Replaces the first batch, which has at least two rows, with its halves. */
    public void halveFirst(TaskMemory memory) {
        splitFirst(memory, first().rowCount() / 2);
    }

    /** Replaces the first batch with one of its first so many rows, and one of the others. */
    public void splitFirst(TaskMemory memory, int frontRows) {
        try (SpillableBatch front = sliceFirst(memory, 0, frontRows);
                SpillableBatch back = sliceFirst(memory, frontRows, first().rowCount())) {
            dropFirst();
            for (SpillableBatch half : List.of(back, front)) {
                handles.addFirst(half.share());
                count(half, 1);
            }
        }
    }

    /** A handle on a copy of some rows of the first batch, which the caller closes. */
    public SpillableBatch sliceFirst(TaskMemory memory, int from, int to) {
        return memory.hold(applyToFirst(memory, batch -> memory.engine().slice(batch, from, to)));
    }

    private void dropFirst() {
        removeFirst().close();
    }

    private void count(SpillableBatch handle, int sign) {
        rowCount += (long) sign * handle.rowCount();
        byteSize += sign * handle.byteSize();
    }

    /** Drops every batch. The queue can then be used again. */
    @Override
    public void close() {
        while (!isEmpty()) {
            dropFirst();
        }
    }
}
