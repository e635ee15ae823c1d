package io.flinkgpu.shuffle.remote.format;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.CompositeBytes;
import io.flinkgpu.runtime.batch.WireFormat;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.shuffle.transport.Chunk;
import io.flinkgpu.shuffle.transport.ChunkPool;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Sends blocks through host memory in the wire format. It takes any batch of either engine, spilled
 * or not.
 */
@Internal
public final class HostFormat implements BlockFormat {
    public static final int CHUNK_BYTES = 4 << 20;

    /** Needs no limit of its own: a fetch, or an open transfer, has two chunks at most. */
    private final ChunkPool chunks = new ChunkPool(this::newChunk, Integer.MAX_VALUE);

    private final Supplier<HostMemoryAccount> account;
    private @Nullable BufferAllocator wireBlocks;

    /**
     * @param account asked when the first block moves, which is after a task has set up the cap
     */
    public HostFormat(Supplier<HostMemoryAccount> account) {
        this.account = account;
    }

    private synchronized BufferAllocator wireBlocks() {
        if (wireBlocks == null) {
            // Without Arrow's rounding to powers of two.
            wireBlocks = new RootAllocator(account.get(), Long.MAX_VALUE, bytes -> bytes);
        }
        return wireBlocks;
    }

    public HostMemoryAccount account() {
        return (HostMemoryAccount) wireBlocks().getListener();
    }

    private Chunk.Memory newChunk() {
        HostChunk chunk = new HostChunk(MemoryUtil.allocateMemory(CHUNK_BYTES), account());
        account().claim(CHUNK_BYTES);
        return chunk;
    }

    @Override
    public Optional<Outgoing> pack(SpillableBatch batch) {
        try (Batch host = batch.copyToHost(wireBlocks())) {
            CompositeBytes bytes = WireFormat.view(host);
            return Optional.of(new OutgoingBlock(host.retain(), bytes));
        }
    }

    @Override
    public Incoming allocate(long length, byte[] metadata) {
        return new IncomingBlock(wireBlocks().buffer(length), length);
    }

    @Override
    public void synchronize() {}

    @Override
    public ChunkPool outgoingChunks() {
        return chunks;
    }

    @Override
    public ChunkPool incomingChunks() {
        return chunks;
    }

    public long wireBlockBytes() {
        return wireBlocks().getAllocatedMemory();
    }

    @Override
    public void close() {
        chunks.close();
    }

    private record HostChunk(long address, HostMemoryAccount account) implements Chunk.Memory {
        @Override
        public int capacity() {
            return CHUNK_BYTES;
        }

        @Override
        public boolean onDevice() {
            return false;
        }

        @Override
        public void close() {
            MemoryUtil.freeMemory(address);
            account.onRelease(CHUNK_BYTES);
        }
    }

    /** Sent straight from the columns, so that a block is in host memory only once. */
    private record OutgoingBlock(Batch columns, CompositeBytes bytes) implements Outgoing {
        @Override
        public long length() {
            return bytes.length();
        }

        @Override
        public byte[] metadata() {
            return new byte[0];
        }

        @Override
        public void copyTo(long offset, Chunk target, int targetOffset, int count) {
            bytes.read(offset, target.view(targetOffset + count).position(targetOffset));
        }

        @Override
        public void close() {
            columns.close();
        }
    }

    private record IncomingBlock(ArrowBuf buffer, long length) implements Incoming {
        @Override
        public void copyFrom(long offset, Chunk source, int sourceOffset, int count) {
            buffer.setBytes(offset, source.view(sourceOffset + count).position(sourceOffset));
        }

        @Override
        public SpillableBatch hold(TaskMemory memory, int rowCount, List<LogicalType> types) {
            return memory.holdPacked(buffer.slice(0, length), rowCount, types);
        }

        @Override
        public void close() {
            buffer.close();
        }
    }
}
