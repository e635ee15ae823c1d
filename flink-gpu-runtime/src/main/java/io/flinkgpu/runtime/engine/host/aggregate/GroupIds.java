package io.flinkgpu.runtime.engine.host.aggregate;

import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Says to which group each row of a batch belongs. Groups are numbered from 0, and the buffer is
 * borrowed.
 */
record GroupIds(RawBuffer numbers, int rowCount, int count) {
    int of(int row) {
        return numbers.getInt(row);
    }

    /** Zeroed room for some 64-bit words a group, which the caller closes. */
    RawBuffer accumulators(BufferAllocator allocator, int words) {
        return RawBuffer.filled(allocator, (long) count * words * Long.BYTES, 0);
    }
}
