package io.flinkgpu.runtime.memory.pool;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.annotation.Internal;

/**
 * Accounts for the host memory that the plugin uses, against the TaskManager's cap.
 *
 * <p>The cap has two fixed parts, so that neither use starves the other. One is for reading ahead:
 * {@link io.flinkgpu.runtime.memory.TaskMemory#tryReserveHost} claims from it and allocates nothing
 * itself. cuDF's pinned pool has exactly that size, so a buffer with a reservation fits the pool
 * unless the pool is fragmented or lent to other copies. The rest is {@link PageableMemory}, for
 * spilled batches and all that is in transit.
 */
@Internal
public final class HostMemory {
    private final long cap;
    private final ByteBudget readAhead;
    private final PageableMemory pageable;
    private final BufferAllocator allocator;

    public HostMemory(long cap, long readAheadBytes) {
        checkArgument(readAheadBytes <= cap, "Reading ahead is a part of the cap");
        this.cap = cap;
        this.readAhead = new ByteBudget(readAheadBytes);
        this.pageable = new PageableMemory(cap - readAheadBytes);
        // Without Arrow's rounding to powers of two, which could waste half of the cap.
        this.allocator = new RootAllocator(pageable, Long.MAX_VALUE, bytes -> bytes);
    }

    /** Gives a part of the pageable memory to another use, for good. */
    public void setAside(long bytes) {
        packed().shrink(bytes);
    }

    /** What is held, in words. */
    public List<String> leaks() {
        List<String> leaks = new ArrayList<>();
        if (readAhead.used() != 0) {
            leaks.add(readAhead.used() + " bytes of host memory reserved for reading ahead");
        }
        long packedBytes = Math.max(packed().used(), allocator.getAllocatedMemory());
        if (packedBytes != 0) {
            leaks.add(packedBytes + " bytes of packed batches in host memory");
        }
        return leaks;
    }

    /** For every other use of pageable memory. */
    public HostMemoryAccount account() {
        return pageable;
    }

    /** What reading ahead, packed batches and copies in transit take now. */
    public long usedBytes() {
        return readAhead.used() + pageable.usedBytes();
    }

    public long cap() {
        return cap;
    }

    ByteBudget readAhead() {
        return readAhead;
    }

    ByteBudget packed() {
        return pageable.spilled();
    }

    PageableMemory pageable() {
        return pageable;
    }

    BufferAllocator allocator() {
        return allocator;
    }
}
