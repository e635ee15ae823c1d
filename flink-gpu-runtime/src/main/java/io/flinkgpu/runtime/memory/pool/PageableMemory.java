package io.flinkgpu.runtime.memory.pool;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import java.io.UncheckedIOException;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.arrow.memory.AllocationOutcome;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.flink.configuration.MemorySize;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accounts for the part of the host cap that is not pinned. Spilled batches share it with
 * everything in transit: copies between the tiers, columns that the CPU works on, and the shuffle
 * service's transfers. Thread-safe.
 *
 * <p>Spilled batches may fill it, and go on to disk when anything else needs their room. Transit
 * itself is bounded in three ways. Work that can wait starts only below a half of the room. Work
 * that can be run again is refused above two thirds, and then runs alone. The last third is for
 * what can do neither. No thread waits here for anything but a write to disk, so none can deadlock.
 */
final class PageableMemory implements HostMemoryAccount {
    private static final Logger LOG = LoggerFactory.getLogger(PageableMemory.class);

    /** Too much is in transit for this work to go on beside that of other tasks. */
    static final class CrowdedException extends OutOfMemoryException {
        private static final long serialVersionUID = 1L;

        CrowdedException() {
            super("Other work has taken the host memory that is for batches in transit");
        }
    }

    private final ByteBudget spilled;
    private final ThreadLocal<Boolean> refusable = ThreadLocal.withInitial(() -> false);

    /** The oldest is first. */
    private final Set<HostSpilledBatch> movable = new LinkedHashSet<>();

    private int moving;
    private long usedBytes;
    private boolean warned;

    PageableMemory(long limit) {
        this.spilled = new ByteBudget(limit);
    }

    /** The bytes that spilled batches have here. Its limit is that of this memory as a whole. */
    ByteBudget spilled() {
        return spilled;
    }

    synchronized long usedBytes() {
        return usedBytes;
    }

    /** Whether this much more fits without moving anything to disk. */
    synchronized boolean hasFree(long bytes) {
        return usedBytes + bytes <= spilled.limit();
    }

    @Override
    public synchronized boolean hasRoomToSpare(long bytes) {
        return transitBytes() + bytes <= spilled.limit() / 2;
    }

    private long transitBytes() {
        return usedBytes - spilled.used();
    }

    /**
     * Runs work on this thread.
     *
     * @param mayRefuse whether its allocations may fail with a {@link CrowdedException}
     */
    <T> T run(boolean mayRefuse, Supplier<T> work) {
        Boolean before = refusable.get();
        refusable.set(mayRefuse);
        try {
            return work.get();
        } finally {
            refusable.set(before);
        }
    }

    @Override
    public void onPreAllocation(long bytes) {
        take(bytes, refusable.get());
    }

    @Override
    public void claim(long bytes) {
        take(bytes, false);
    }

    @Override
    public boolean onFailedAllocation(long bytes, AllocationOutcome outcome) {
        onRelease(bytes);
        return false;
    }

    @Override
    public synchronized void onRelease(long bytes) {
        usedBytes -= bytes;
    }

    /** Lets the batch be sent to disk when its room is needed. */
    synchronized void offer(HostSpilledBatch batch) {
        movable.add(batch);
    }

    synchronized void withdraw(HostSpilledBatch batch) {
        movable.remove(batch);
    }

    private void take(long bytes, boolean mayRefuse) {
        while (!tryTake(bytes, mayRefuse)) {
            if (!makeRoom()) {
                takeRegardless(bytes, mayRefuse);
                return;
            }
        }
    }

    private synchronized boolean tryTake(long bytes, boolean mayRefuse) {
        if (mayRefuse && transitBytes() + bytes > spilled.limit() / 3 * 2) {
            throw new CrowdedException();
        }
        if (bytes > 0 && !hasFree(bytes)) {
            return false;
        }
        usedBytes += bytes;
        return true;
    }

    /** Failing a task for certain would be worse than the risk that its container is killed. */
    private synchronized void takeRegardless(long bytes, boolean mayRefuse) {
        if (!hasFree(bytes)) {
            if (mayRefuse) {
                throw new CrowdedException();
            }
            if (!warned) {
                warned = true;
                LOG.warn(
                        "Work that can neither wait nor be divided needs {} of host memory, which passes the cap by {}. Raise {}.",
                        new MemorySize(bytes).toHumanReadableString(),
                        new MemorySize(usedBytes + bytes - spilled.limit()).toHumanReadableString(),
                        GpuOptions.HOST_MEMORY_SIZE.key());
            }
        }
        usedBytes += bytes;
    }

    /** Sends one batch to disk, or waits for another thread that does. False if neither can be. */
    private boolean makeRoom() {
        HostSpilledBatch batch = startMove();
        if (batch == null) {
            return awaitMove();
        }
        try {
            batch.moveToDisk();
            return true;
        } catch (UncheckedIOException e) {
            // The batch may be another job's. The task that spills next reports the disk's fault.
            LOG.debug("Cannot move a spilled batch to disk", e);
            return false;
        } finally {
            endMove();
        }
    }

    private synchronized @Nullable HostSpilledBatch startMove() {
        if (movable.isEmpty()) {
            return null;
        }
        HostSpilledBatch oldest = movable.iterator().next();
        movable.remove(oldest);
        moving++;
        return oldest;
    }

    private synchronized void endMove() {
        moving--;
        notifyAll();
    }

    private synchronized boolean awaitMove() {
        int before = moving;
        try {
            while (moving > 0 && moving == before && movable.isEmpty()) {
                wait();
            }
            return before > 0 || !movable.isEmpty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
