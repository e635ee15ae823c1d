package io.flinkgpu.runtime.batch.buffer;

import org.apache.arrow.memory.AllocationListener;
import org.apache.flink.annotation.Internal;

/**
 * Counts host memory against a TaskManager's cap. As the listener of an Arrow allocator, it counts
 * all that the allocator gives out. Thread-safe.
 */
@Internal
public interface HostMemoryAccount extends AllocationListener {
    /** Counts nothing, and always has room. */
    HostMemoryAccount NONE =
            new HostMemoryAccount() {
                @Override
                public void claim(long bytes) {}

                @Override
                public boolean hasRoomToSpare(long bytes) {
                    return true;
                }
            };

    /**
     * Counts memory that does not come from Arrow, until {@link #onRelease} is called for it. It
     * never fails, but may first write spilled batches to disk.
     */
    void claim(long bytes);

    /** Whether work that could as well wait may take this much now. */
    boolean hasRoomToSpare(long bytes);
}
