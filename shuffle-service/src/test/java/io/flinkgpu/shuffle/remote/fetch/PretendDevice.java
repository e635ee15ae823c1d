package io.flinkgpu.shuffle.remote.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.shuffle.remote.format.BlockFormat;
import io.flinkgpu.shuffle.remote.format.HostFormat;
import io.flinkgpu.shuffle.transport.Chunk;
import io.flinkgpu.shuffle.transport.ChunkPool;
import java.util.Optional;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;

/**
 * A device format in host memory: it takes resident batches only, has few chunks, and can be full.
 */
final class PretendDevice implements BlockFormat {
    private final HostFormat host = new HostFormat(() -> HostMemoryAccount.NONE);
    private final BufferAllocator allocator = new RootAllocator();
    private final ChunkPool outgoing = new ChunkPool(this::newChunk, 1);
    private final ChunkPool incoming = new ChunkPool(this::newChunk, 1);
    volatile boolean full;
    volatile Runnable beforePacking = () -> {};

    private Chunk.Memory newChunk() {
        ArrowBuf buffer = allocator.buffer(64 << 10);
        return new Chunk.Memory() {
            @Override
            public long address() {
                return buffer.memoryAddress();
            }

            @Override
            public int capacity() {
                return (int) buffer.capacity();
            }

            @Override
            public boolean onDevice() {
                return false;
            }

            @Override
            public void close() {
                buffer.close();
            }
        };
    }

    @Override
    public Optional<Outgoing> pack(SpillableBatch batch) {
        checkRoom();
        beforePacking.run();
        try (SpillableBatch.Lease lease = batch.leaseIfResident().orElse(null)) {
            return lease == null ? Optional.empty() : host.pack(batch);
        }
    }

    @Override
    public Incoming allocate(long length, byte[] metadata) {
        checkRoom();
        return host.allocate(length, metadata);
    }

    private void checkRoom() {
        if (full) {
            throw new OutOfMemoryException("The device is full");
        }
    }

    @Override
    public void synchronize() {}

    @Override
    public ChunkPool outgoingChunks() {
        return outgoing;
    }

    @Override
    public ChunkPool incomingChunks() {
        return incoming;
    }

    @Override
    public void close() {
        outgoing.close();
        incoming.close();
        assertThat(host.wireBlockBytes() + allocator.getAllocatedMemory()).isZero();
    }
}
