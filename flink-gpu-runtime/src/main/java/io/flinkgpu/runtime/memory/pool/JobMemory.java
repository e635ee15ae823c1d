package io.flinkgpu.runtime.memory.pool;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.CompositeBytes;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.WireFormat;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.memory.MemoryTotals;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.spill.PackedBatch;
import io.flinkgpu.runtime.memory.spill.SpillDisk;
import io.flinkgpu.runtime.memory.spill.SpillFile;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.flink.api.common.JobID;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the memory that one job holds in one pool, enforces the job's limits, and picks which of
 * its batches to spill. Thread-safe; it takes no batch's lock while it holds its own.
 */
final class JobMemory {
    private final MemoryPool pool;
    private final JobID id;
    private final long deviceLimit;
    private final ByteBudget hostBudget;
    private final SpillDisk disk;

    /** The batches in engine memory, least recently used first. */
    private final Set<ManagedBatch> residents = new LinkedHashSet<>();

    /**
     * The residents that some thread is spilling. Others take the next, and so copy in parallel.
     */
    private final Set<ManagedBatch> leaving = new HashSet<>();

    private final AtomicReference<MemoryTotals> unreported =
            new AtomicReference<>(MemoryTotals.ZERO);
    private volatile long residentBytes;

    JobMemory(MemoryPool pool, JobID id, JobSettings settings, SpillDisk disk) {
        this.pool = pool;
        this.id = id;
        this.deviceLimit = settings.deviceLimit();
        this.hostBudget = new ByteBudget(settings.hostLimit());
        this.disk = disk;
    }

    MemoryPool pool() {
        return pool;
    }

    JobID id() {
        return id;
    }

    long deviceLimit() {
        return deviceLimit;
    }

    void count(MemoryTotals more) {
        unreported.accumulateAndGet(more, MemoryTotals::plus);
        pool.count(more);
    }

    MemoryTotals takeTotals() {
        return unreported.getAndSet(MemoryTotals.ZERO);
    }

    long residentBytes() {
        return residentBytes;
    }

    /** Notes that the batch is in engine memory and was just used. */
    synchronized void touch(ManagedBatch batch) {
        if (batch.byteSize() == 0) {
            return;
        }
        if (!residents.remove(batch)) {
            residentBytes += batch.byteSize();
        }
        residents.add(batch);
    }

    /** Notes that the batch has left engine memory. */
    synchronized void forget(ManagedBatch batch) {
        if (residents.remove(batch)) {
            residentBytes -= batch.byteSize();
        }
    }

    /** Spills until the job is within its limit, as far as leases allow. */
    void enforceLimit() {
        if (residentBytes > deviceLimit) {
            spill(excess());
        }
    }

    private synchronized long excess() {
        return residentBytes
                - deviceLimit
                - leaving.stream()
                        .filter(residents::contains)
                        .mapToLong(ManagedBatch::byteSize)
                        .sum();
    }

    /** Spills the least recently used batches until the goal is met, and says how many bytes. */
    long spill(long goal) {
        long freed = 0;
        Set<ManagedBatch> tried = new HashSet<>();
        while (freed < goal) {
            ManagedBatch victim = nextVictim(tried);
            if (victim == null) {
                break;
            }
            try {
                freed += victim.spill();
            } finally {
                synchronized (this) {
                    leaving.remove(victim);
                }
            }
        }
        return freed;
    }

    Optional<Reservation> tryReserveReadAhead(long bytes) {
        return ByteBudget.tryReserve(bytes, hostBudget, pool.host().readAhead());
    }

    /**
     * Keeps a batch that has left the engine. Columns that came from a device stay as they are, if
     * there is room, which saves a copy in each direction.
     */
    PackedBatch store(Batch hostBatch) {
        if (pool.engine().kind() != EngineKind.HOST) {
            Optional<Reservation> room = tryReserveRoom(hostBatch.byteSize(), 0);
            if (room.isPresent()) {
                return HostSpilledBatch.of(
                        this, new PackedBatch.Columns(hostBatch.retain()), room.get());
            }
        }
        return store(WireFormat.view(hostBatch));
    }

    /** Keeps a copy of a block in host memory, or on disk if there is no room. */
    PackedBatch store(CompositeBytes block) {
        long length = block.length();
        Optional<Reservation> room = tryReserveRoom(length, length);
        if (room.isEmpty()) {
            return writeToDisk(block);
        }
        HostMemory host = pool.host();
        try (Scope scope = new Scope()) {
            scope.own(room.get());
            ArrowBuf buffer =
                    scope.own(host.pageable().run(false, () -> host.allocator().buffer(length)));
            block.copyTo(buffer);
            scope.transfer();
            return HostSpilledBatch.of(this, new PackedBatch.InMemory(buffer, length), room.get());
        }
    }

    /**
     * @param newBytes how many of the bytes are not allocated yet
     */
    private Optional<Reservation> tryReserveRoom(long bytes, long newBytes) {
        return pool.host().pageable().hasFree(newBytes)
                ? ByteBudget.tryReserve(bytes, hostBudget, pool.host().packed())
                : Optional.empty();
    }

    /** Allocates no host memory. */
    PackedBatch writeToDisk(CompositeBytes block) {
        SpillFile file = disk.write(block);
        count(new MemoryTotals(0, block.length(), 0, 0));
        return new PackedBatch.OnDisk(file);
    }

    private synchronized @Nullable ManagedBatch nextVictim(Set<ManagedBatch> tried) {
        for (ManagedBatch batch : residents) {
            if (!tried.contains(batch) && leaving.add(batch)) {
                tried.add(batch);
                return batch;
            }
        }
        // Waiting for another thread's copy makes room too.
        for (ManagedBatch batch : leaving) {
            if (tried.add(batch)) {
                return batch;
            }
        }
        return null;
    }
}
