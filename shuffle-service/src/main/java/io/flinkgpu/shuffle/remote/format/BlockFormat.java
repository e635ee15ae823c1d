package io.flinkgpu.shuffle.remote.format;

import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.shuffle.transport.Chunk;
import io.flinkgpu.shuffle.transport.ChunkPool;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Turns a batch into bytes for another process, and back. The bytes are in host memory or in device
 * memory, depending on the format. Thread-safe.
 */
@Internal
public interface BlockFormat extends AutoCloseable {
    /** One batch as a run of bytes. One thread uses it at a time. */
    interface WireBlock extends AutoCloseable {
        long length();

        @Override
        void close();
    }

    /** A wire block that is sent. */
    interface Outgoing extends WireBlock {
        /** What it takes, besides the bytes, to make the batch again. */
        byte[] metadata();

        /** May only be queued; see {@link BlockFormat#synchronize}. */
        void copyTo(long offset, Chunk target, int targetOffset, int length);
    }

    /** A wire block that is filled. */
    interface Incoming extends WireBlock {
        /** May only be queued; see {@link BlockFormat#synchronize}. */
        void copyFrom(long offset, Chunk source, int sourceOffset, int length);

        /** The batch of a filled wire block, which the caller still closes. */
        SpillableBatch hold(TaskMemory memory, int rowCount, List<LogicalType> types);
    }

    /** Borrows the batch and leaves it where it lies. Empty if this format cannot take it there. */
    Optional<Outgoing> pack(SpillableBatch batch);

    Incoming allocate(long length, byte[] metadata);

    /** Waits for the calling thread's allocations and copies. */
    void synchronize();

    ChunkPool outgoingChunks();

    ChunkPool incomingChunks();

    @Override
    void close();
}
