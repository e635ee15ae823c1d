package io.flinkgpu.shuffle.transport;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.runtime.batch.Scope;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A pool of transport buffers of one size, which are allocated on first use and then reused.
 * Thread-safe.
 */
@Internal
public final class ChunkPool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChunkPool.class);
    private static final int MAX_IDLE = 16;

    private final Supplier<Chunk.Memory> allocator;
    private final int limit;
    private final Semaphore loans;
    private final Deque<Chunk.Memory> idle = new ArrayDeque<>();
    private final List<Chunk.Memory> retired = new ArrayList<>();
    private boolean closed;

    /**
     * @param limit how many chunks may be on loan at once
     */
    public ChunkPool(Supplier<Chunk.Memory> allocator, int limit) {
        this.allocator = allocator;
        this.limit = limit;
        this.loans = new Semaphore(limit, true);
    }

    /** Waits until a chunk is free. */
    public Chunk take() {
        loans.acquireUninterruptibly();
        return lend();
    }

    /** Empty if no chunk comes free in that time. */
    public Optional<Chunk> tryTake(Duration patience) throws InterruptedException {
        return loans.tryAcquire(patience.toNanos(), TimeUnit.NANOSECONDS)
                ? Optional.of(lend())
                : Optional.empty();
    }

    /**
     * Whether broken transfers have cost more chunks than can be on loan. Those may never be freed,
     * so the pool is best left alone.
     */
    public synchronized boolean isWornOut() {
        return retired.size() > limit;
    }

    private Chunk lend() {
        try {
            Chunk.Memory memory;
            synchronized (this) {
                checkState(!closed, "The TaskManager is shutting down");
                memory = idle.poll();
            }
            return new Chunk(this, memory == null ? allocator.get() : memory);
        } catch (RuntimeException | Error e) {
            loans.release();
            throw e;
        }
    }

    synchronized void giveBack(Chunk.Memory memory, boolean exposed) {
        try {
            if (exposed) {
                retired.add(memory);
                if (retired.size() - 1 == limit) {
                    LOG.warn(
                            "Broken transfers have cost {} of the GPU's transfer buffers, which a frozen peer may still touch. Blocks go through the host instead.",
                            retired.size());
                }
            } else if (closed || idle.size() == MAX_IDLE) {
                memory.close();
            } else {
                idle.push(memory);
            }
        } finally {
            loans.release();
        }
    }

    synchronized void freeRetired(Chunk.Memory memory) {
        if (retired.remove(memory)) {
            memory.close();
        }
    }

    /** Close the transports first. */
    @Override
    public synchronized void close() {
        closed = true;
        try (Scope scope = new Scope()) {
            idle.forEach(scope::own);
            retired.forEach(scope::own);
            idle.clear();
            retired.clear();
        }
    }
}
