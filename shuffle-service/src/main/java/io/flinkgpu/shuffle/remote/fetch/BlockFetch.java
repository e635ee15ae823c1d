package io.flinkgpu.shuffle.remote.fetch;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.memory.IncomingBatches;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import java.io.IOException;
import java.rmi.dgc.Lease;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Tracks the fetch of one remote block, and holds its batch once that has arrived. Nothing crosses
 * the network until a handle asks. It needs nothing of the task that opened it, which may end
 * first. Thread-safe.
 */
final class BlockFetch {
    private final RemoteBlock block;
    private final TaskMemory memory;
    private final FetchQueue queue;
    private final CompletableFuture<SpillableBatch> batch = new CompletableFuture<>();
    private final AtomicInteger handles = new AtomicInteger();

    /** One for all the handles, and one while a thread is fetching. */
    private final AtomicInteger references = new AtomicInteger(1);

    private BlockFetch(RemoteBlock block, TaskMemory memory, FetchQueue queue) {
        this.block = block;
        this.memory = memory;
        this.queue = queue;
    }

    static SpillableBatch open(RemoteBlock block, TaskMemory task, FetchQueue queue) {
        return new BlockFetch(block, task.fork(), queue).new Handle();
    }

    RemoteBlock block() {
        return block;
    }

    /** For the thread that is fetching. */
    TaskMemory memory() {
        return memory;
    }

    boolean isWanted() {
        return handles.get() > 0 && !batch.isDone();
    }

    /** Takes over the batch. */
    void succeed(SpillableBatch fetched) {
        if (!batch.complete(fetched)) {
            fetched.close();
        }
    }

    /** The other TaskManager is at fault, so Flink has to run the producer again. */
    void lose(IOException cause) {
        if (!batch.isDone()) {
            fail(block.lost().apply(cause));
        }
    }

    void fail(Throwable cause) {
        batch.completeExceptionally(cause);
    }

    void retain() {
        references.incrementAndGet();
    }

    void release() {
        if (references.decrementAndGet() == 0) {
            try (memory) {
                if (!batch.cancel(false) && !batch.isCompletedExceptionally()) {
                    batch.join().close();
                }
            }
        }
    }

    private final class Handle implements SpillableBatch {
        private final AtomicBoolean closed = new AtomicBoolean();

        Handle() {
            handles.incrementAndGet();
        }

        @Override
        public int rowCount() {
            return block.rowCount();
        }

        @Override
        public long byteSize() {
            return block.byteSize();
        }

        @Override
        public boolean prefetch() {
            checkOpen();
            queue.prefetch(BlockFetch.this);
            return true;
        }

        @Override
        public CompletableFuture<SpillableBatch> demand() {
            checkOpen();
            queue.demand(BlockFetch.this);
            return batch.copy();
        }

        @Override
        public Lease lease(TaskMemory task) {
            IncomingBatches.of(List.of(this)).await(task);
            // Takes the permit again if the wait gave it up.
            return task.retry(() -> batch.join().lease(task));
        }

        @Override
        public Optional<Lease> leaseIfResident() {
            checkOpen();
            return batch.isDone() ? batch.join().leaseIfResident() : Optional.empty();
        }

        @Override
        public Batch copyToHost(BufferAllocator allocator) {
            return demand().join().copyToHost(allocator);
        }

        @Override
        public SpillableBatch share() {
            checkOpen();
            return new Handle();
        }

        private void checkOpen() {
            checkState(!closed.get(), "The handle is closed");
        }

        @Override
        public void close() {
            if (closed.compareAndSet(false, true) && handles.decrementAndGet() == 0) {
                queue.forget(BlockFetch.this);
                release();
            }
        }
    }
}
