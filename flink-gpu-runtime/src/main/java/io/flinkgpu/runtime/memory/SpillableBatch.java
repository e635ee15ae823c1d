package io.flinkgpu.runtime.memory;

import io.flinkgpu.runtime.batch.Batch;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;

/**
 * A handle on a batch that may be spilled from engine memory to host memory, and from there to
 * disk. To read the batch, take a {@link #lease}, which brings it back and keeps it in the engine.
 * Thread-safe.
 */
@Internal
public interface SpillableBatch extends AutoCloseable {
    int rowCount();

    /** About how much engine memory the batch takes when leased. */
    long byteSize();

    /** About how much host memory {@link #copyToHost} takes. */
    default long hostByteSize() {
        return byteSize();
    }

    /**
     * Brings the batch into the engine of the given task and keeps it there. That may allocate, so
     * call it inside {@link TaskMemory#retry}.
     */
    Lease lease(TaskMemory task);

    /**
     * Leases the batch only if it is in engine memory already, and so allocates nothing. Any thread
     * may call it.
     */
    Optional<Lease> leaseIfResident();

    /**
     * Gives the rows as host columns, which the caller closes, and leaves the batch where it lies.
     * Any thread may call it. It can fail for lack of engine memory.
     *
     * @param allocator for the columns, unless they come from a device
     */
    Batch copyToHost(BufferAllocator allocator);

    /** Whether the batch's engine is lost, or its only copy was in a deleted spill file. */
    default boolean isLost() {
        return false;
    }

    /**
     * Hints that the batch is going to be leased.
     *
     * @return whether it is in another process, so that the hint matters
     */
    default boolean prefetch() {
        return false;
    }

    /**
     * Asks for a batch of another process now, whatever the cap on reading ahead. See {@link
     * IncomingBatches}.
     *
     * @return done once {@link #lease} no longer waits for the network
     */
    default CompletableFuture<?> demand() {
        return CompletableFuture.completedFuture(null);
    }

    /** One more handle on the same batch. The batch lives until every handle is closed. */
    SpillableBatch share();

    /** Closes this handle; a second call does nothing. A lease that is still open stays valid. */
    @Override
    void close();

    /** Keeps a batch in engine memory. */
    interface Lease extends AutoCloseable {
        /** Borrowed: valid until this lease is closed. Its columns may be retained. */
        Batch batch();

        /** Waits for the calling thread's engine work, then lets the batch be spilled again. */
        @Override
        void close();
    }
}
