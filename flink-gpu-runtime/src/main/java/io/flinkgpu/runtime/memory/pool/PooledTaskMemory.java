package io.flinkgpu.runtime.memory.pool;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.ColumnCache;
import io.flinkgpu.runtime.memory.Evictable;
import io.flinkgpu.runtime.memory.MemoryShare;
import io.flinkgpu.runtime.memory.MemoryTotals;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.memory.pool.PageableMemory.CrowdedException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link TaskMemory}: it holds one task's permit to use the engine, and retries the
 * task's work after a failed allocation.
 *
 * <p>Cached columns go first, and nothing is spilled while any are left. A failed allocation does
 * not say how much it lacked, so each later retry frees twice as much as the one before. When too
 * little is left to free, the task waits until the work of all others has ended or failed too,
 * keeps new work out, frees everything, and tries a last time alone. Work that lacks host memory
 * runs alone at once, since spilling would only take more of that.
 */
final class PooledTaskMemory implements TaskMemory {
    /**
     * How long a task waits at the gate before it runs regardless. The gate only improves the odds
     * of an allocation, so work that blocks on another task must not turn it into a deadlock.
     */
    private static final long PATIENCE_SECONDS = 60;

    /** The first retry frees at least this fraction of the engine's capacity. */
    private static final int FIRST_GOAL_DIVISOR = 32;

    /** Work that the CPU takes over from the device may use this fraction of the host cap. */
    private static final int HOST_ASSISTANCE_DIVISOR = 4;

    private final JobMemory job;
    private final MemoryPool pool;
    private final long targetBatchBytes;
    private final long scanBatchBytes;

    private final Runnable onClose;
    private Engine engine;
    private boolean hasPermit;
    private long permitWaitNanos;
    private @Nullable Lock heldGate;
    private boolean retrying;
    private boolean closed;

    PooledTaskMemory(JobMemory job, long targetBatchBytes, long scanBatchBytes, Runnable onClose) {
        this.onClose = onClose;
        this.job = job;
        this.pool = job.pool();
        this.engine = pool.engine();
        this.targetBatchBytes = targetBatchBytes;
        this.scanBatchBytes = scanBatchBytes;
    }

    @Override
    public Engine engine() {
        return engine;
    }

    @Override
    public MemoryShare share(int parallelism) {
        checkOpen();
        return pool.share(job, parallelism, targetBatchBytes);
    }

    @Override
    public MemoryTotals takeTotals() {
        return job.takeTotals();
    }

    @Override
    public long targetBatchBytes() {
        return targetBatchBytes;
    }

    @Override
    public long scanBatchBytes() {
        return scanBatchBytes;
    }

    @Override
    public SpillableBatch hold(Batch batch) {
        if (closed) {
            batch.close();
        }
        checkOpen();
        return ManagedBatch.hold(job, batch);
    }

    @Override
    public SpillableBatch holdPacked(byte[] packed, List<LogicalType> types) {
        checkOpen();
        return ManagedBatch.holdPacked(job, packed, types);
    }

    @Override
    public SpillableBatch holdPacked(ArrowBuf packed, int rowCount, List<LogicalType> types) {
        checkOpen();
        return ManagedBatch.holdPacked(job, packed, rowCount, types);
    }

    @Override
    public TaskMemory fork() {
        checkOpen();
        pool.join(job);
        return new PooledTaskMemory(job, targetBatchBytes, scanBatchBytes, () -> pool.leave(job));
    }

    @Override
    public <T> T decoding(List<Path> files, Supplier<T> work) {
        return pool.loss().decoding(files, work);
    }

    @Override
    public void failIfFatal(Throwable failure) {
        pool.loss().failIfFatal(failure);
    }

    @Override
    public ColumnCache columnCache() {
        return pool.cache().of(job.id());
    }

    @Override
    public Reservation register(Evictable evictable) {
        return pool.register(evictable);
    }

    @Override
    public <T> T retry(Supplier<T> work) {
        return retry(work, work);
    }

    @Override
    public <T> T retryWithHost(Supplier<T> work) {
        return retry(work, () -> withHost(work));
    }

    /**
     * @param lastTry the form of the work to run once nothing more can be freed
     */
    private <T> T retry(Supplier<T> work, Supplier<T> lastTry) {
        checkOpen();
        if (retrying) {
            if (!hasPermit) {
                enter(pool.gate().readLock());
            }
            return lastTry.get();
        }
        retrying = true;
        try {
            return runUntilItFits(work, lastTry);
        } catch (RuntimeException | Error e) {
            failIfFatal(e);
            throw e;
        } finally {
            retrying = false;
            leaveGate();
        }
    }

    private <T> T withHost(Supplier<T> work) {
        Engine before = engine;
        if (before.kind() != EngineKind.HOST) {
            engine =
                    new CpuFallbackEngine(
                            pool.engine(),
                            new HostEngine(
                                    pool.host().cap() / HOST_ASSISTANCE_DIVISOR,
                                    pool.host().account()),
                            rows -> job.count(new MemoryTotals(0, 0, 0, rows)));
        }
        try {
            return work.get();
        } finally {
            engine = before;
        }
    }

    /** Inside {@link #retry}, this also stops other tasks from waiting for the work to end. */
    @Override
    public void releasePermit() {
        if (hasPermit) {
            leaveGate();
            hasPermit = false;
            pool.permits().release();
        }
    }

    @Override
    public long permitWaitNanos() {
        return permitWaitNanos;
    }

    /** See {@link HostMemory} for how this relates to pinned memory. */
    @Override
    public Optional<Reservation> tryReserveHost(long bytes) {
        return job.tryReserveReadAhead(bytes);
    }

    @Override
    public void close() {
        releasePermit();
        if (!closed) {
            closed = true;
            onClose.run();
        }
    }

    private <T> T runUntilItFits(Supplier<T> work, Supplier<T> lastTry) {
        PageableMemory host = pool.host().pageable();
        long goal = 0;
        boolean alone = false;
        boolean last = false;
        enter(pool.gate().readLock());
        while (true) {
            pool.loss().check();
            boolean crowded;
            try {
                return host.run(!alone, last ? lastTry : work);
            } catch (RuntimeException | Error e) {
                if (!isWorthRetrying(e)) {
                    throw e;
                }
                if (last) {
                    throw tooLarge(e);
                }
                crowded = ExceptionUtils.findThrowable(e, CrowdedException.class).isPresent();
            }
            if (!crowded && pool.dropCachedColumns()) {
                continue;
            }
            job.count(new MemoryTotals(0, 0, 1, 0));
            if (alone || !crowded) {
                long capacity = engine().capacityBytes();
                long next =
                        goal == 0
                                ? Math.max(targetBatchBytes, capacity / FIRST_GOAL_DIVISOR)
                                : 2 * goal;
                goal = next;
                // Work brings back what it leases, so there may always be something to free.
                last = goal / 2 > capacity || host.run(!alone, () -> pool.free(next)) == 0;
            }
            alone |= crowded || last;
            enter(alone ? pool.gate().writeLock() : pool.gate().readLock());
            if (last) {
                pool.free(Long.MAX_VALUE);
            }
        }
    }

    /** Either engine may also lack room for the host columns on their way to or from it. */
    private boolean isWorthRetrying(Throwable failure) {
        return !(failure instanceof BatchTooLargeException)
                && !engine().isFatal(failure)
                && (failure instanceof OutOfMemoryException || engine().isOutOfMemory(failure));
    }

    /** Takes the permit before the gate, so that nobody inside the gate waits for a permit. */
    private void enter(Lock gate) {
        leaveGate();
        try {
            if (!hasPermit) {
                long start = System.nanoTime();
                pool.permits().acquire();
                permitWaitNanos += System.nanoTime() - start;
                hasPermit = true;
            }
            if (gate.tryLock(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                heldGate = gate;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FlinkRuntimeException(
                    "Interrupted while waiting for the " + engine().kind() + " engine", e);
        }
    }

    private void leaveGate() {
        if (heldGate != null) {
            heldGate.unlock();
            heldGate = null;
        }
    }

    private void checkOpen() {
        checkState(!closed, "The task's memory is closed");
    }

    private BatchTooLargeException tooLarge(Throwable cause) {
        return new BatchTooLargeException(
                String.format(
                        "The work on one batch does not fit in the %s engine's %s, even with"
                                + " everything else spilled (%s could not be). Raise %s, or lower %s"
                                + " (now %s) or %s.",
                        engine().kind(),
                        new MemorySize(engine().capacityBytes()).toHumanReadableString(),
                        new MemorySize(engine().allocatedBytes()).toHumanReadableString(),
                        GpuOptions.MEMORY_SIZE.key(),
                        GpuOptions.BATCH_SIZE.key(),
                        new MemorySize(targetBatchBytes).toHumanReadableString(),
                        GpuOptions.CONCURRENT_TASKS.key()),
                cause);
    }
}
