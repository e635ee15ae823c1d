package io.flinkgpu.runtime.memory.pool;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.spill.PackedBatch;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * A batch that has been spilled to host memory, and that moves on to disk when its room is needed.
 * Any thread may send it on to disk while its owner is not reading it. Nothing is allocated under
 * its lock, so a thread may take that while it holds any other.
 */
final class HostSpilledBatch implements PackedBatch {
    private final JobMemory job;
    private final PageableMemory memory;
    private final Reservation room;
    private PackedBatch place;
    private boolean inUse;

    private HostSpilledBatch(JobMemory job, InHost place, Reservation room) {
        this.job = job;
        this.memory = job.pool().host().pageable();
        this.place = place;
        this.room = room;
    }

    /** Takes over the batch and its room. */
    static PackedBatch of(JobMemory job, InHost place, Reservation room) {
        HostSpilledBatch batch = new HostSpilledBatch(job, place, room);
        batch.endUse();
        return batch;
    }

    synchronized void moveToDisk() {
        if (!inUse && place instanceof InHost inHost) {
            try {
                place = job.writeToDisk(inHost.bytes());
            } catch (RuntimeException | Error e) {
                memory.offer(this);
                throw e;
            }
            inHost.close();
            room.close();
        }
    }

    @Override
    public Batch unpack(
            List<LogicalType> types, BufferAllocator allocator, UnaryOperator<Batch> copy) {
        try {
            return startUse().unpack(types, allocator, copy);
        } finally {
            endUse();
        }
    }

    private synchronized PackedBatch startUse() {
        inUse = true;
        memory.withdraw(this);
        return place;
    }

    private synchronized void endUse() {
        inUse = false;
        if (place instanceof InHost) {
            memory.offer(this);
        }
    }

    @Override
    public synchronized boolean isOnDisk() {
        return place.isOnDisk();
    }

    @Override
    public synchronized boolean isLost() {
        return place.isLost();
    }

    @Override
    public void close() {
        try (room) {
            startUse().close();
        }
    }
}
