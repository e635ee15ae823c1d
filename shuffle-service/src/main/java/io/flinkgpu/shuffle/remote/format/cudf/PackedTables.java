package io.flinkgpu.shuffle.remote.format.cudf;

import static org.apache.flink.util.Preconditions.checkState;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ContiguousTable;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.CudaMemoryBuffer;
import ai.rapids.cudf.DeviceMemoryBuffer;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.shuffle.remote.format.BlockFormat;
import io.flinkgpu.shuffle.transport.Chunk;
import io.flinkgpu.shuffle.transport.ChunkPool;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Sends blocks from GPU to GPU as cuDF's packed tables, through bounce buffers from cudaMalloc.
 * CUDA IPC and RDMA cannot reach the memory of the async and managed allocators, and a few lasting
 * buffers are registered and mapped by a peer only once.
 */
@Internal
public final class PackedTables implements BlockFormat {
    private static final int CHUNKS_EACH_WAY = 3;

    /** The buffers lie outside the budget, of which all together are under a twentieth. */
    private static final int CHUNKS_IN_BUDGET = 128;

    private static final long MIN_CHUNK_MEBIBYTES = 4;
    private static final long MAX_CHUNK_MEBIBYTES = 256;

    private final ChunkPool outgoing;
    private final ChunkPool incoming;

    private PackedTables(long chunkBytes) {
        Supplier<Chunk.Memory> allocator =
                () -> {
                    Cuda.autoSetDevice();
                    return new BounceBuffer(CudaMemoryBuffer.allocate(chunkBytes));
                };
        outgoing = new ChunkPool(allocator, CHUNKS_EACH_WAY);
        incoming = new ChunkPool(allocator, CHUNKS_EACH_WAY);
    }

    /** For a running cuDF engine with this budget. */
    public static BlockFormat create(long deviceBytes) {
        long mebibytes = (deviceBytes >> 20) / CHUNKS_IN_BUDGET;
        return new PackedTables(
                Math.max(MIN_CHUNK_MEBIBYTES, Math.min(mebibytes, MAX_CHUNK_MEBIBYTES)) << 20);
    }

    /** How many GPUs this process sees. */
    public static int deviceCount() {
        return Cuda.getDeviceCount();
    }

    /** Gives the calling thread a CUDA context, whether or not the engine has started. */
    public static void bindThread(int deviceIndex) {
        Cuda.setDevice(deviceIndex);
        Cuda.freeZero();
    }

    @Override
    public Optional<Outgoing> pack(SpillableBatch batch) {
        Cuda.autoSetDevice();
        try (Scope result = new Scope()) {
            PackedTable wireBlock;
            // Closing the lease waits for the copy, which other threads then read.
            try (SpillableBatch.Lease lease = batch.leaseIfResident().orElse(null)) {
                if (lease == null
                        || lease.batch().columnCount() == 0
                        || lease.batch().rowCount() == 0) {
                    return Optional.empty();
                }
                try (Table table =
                                new Table(
                                        lease.batch().columns().stream()
                                                .map(CudfColumn::vector)
                                                .toArray(ColumnVector[]::new));
                        ContiguousTable packed = table.contiguousSplit()[0]) {
                    ByteBuffer description = packed.getMetadataDirectBuffer();
                    byte[] metadata = new byte[description.remaining()];
                    description.get(metadata);
                    packed.getBuffer().incRefCount();
                    wireBlock = result.own(new PackedTable(packed.getBuffer(), metadata));
                }
            }
            result.transfer();
            return Optional.of(wireBlock);
        }
    }

    @Override
    public Incoming allocate(long length, byte[] metadata) {
        Cuda.autoSetDevice();
        return new PackedTable(DeviceMemoryBuffer.allocate(length), metadata);
    }

    @Override
    public void synchronize() {
        Cuda.DEFAULT_STREAM.sync();
    }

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
        try (incoming) {
            outgoing.close();
        }
    }

    private record BounceBuffer(CudaMemoryBuffer buffer) implements Chunk.Memory {
        static CudaMemoryBuffer of(Chunk chunk) {
            return ((BounceBuffer) chunk.memory()).buffer();
        }

        @Override
        public long address() {
            return buffer.getAddress();
        }

        @Override
        public int capacity() {
            return (int) buffer.getLength();
        }

        @Override
        public boolean onDevice() {
            return true;
        }

        @Override
        public void close() {
            buffer.close();
        }
    }

    private record PackedTable(DeviceMemoryBuffer data, byte[] metadata)
            implements Outgoing, Incoming {
        @Override
        public long length() {
            return data.getLength();
        }

        @Override
        public void copyTo(long offset, Chunk target, int targetOffset, int length) {
            Cuda.autoSetDevice();
            BounceBuffer.of(target)
                    .copyFromDeviceBufferAsync(
                            targetOffset, data, offset, length, Cuda.DEFAULT_STREAM);
        }

        @Override
        public void copyFrom(long offset, Chunk source, int sourceOffset, int length) {
            data.copyFromDeviceBufferAsync(
                    offset, BounceBuffer.of(source), sourceOffset, length, Cuda.DEFAULT_STREAM);
        }

        /** The columns are views that keep the buffer alive. */
        @Override
        public SpillableBatch hold(TaskMemory memory, int rowCount, List<LogicalType> types) {
            try (Table table = Table.fromPackedTable(ByteBuffer.wrap(metadata), data)) {
                checkState(
                        table.getNumberOfColumns() == types.size()
                                && table.getRowCount() == rowCount,
                        "A fetched block has %s columns and %s rows, and its handle says %s and %s",
                        table.getNumberOfColumns(),
                        table.getRowCount(),
                        types.size(),
                        rowCount);
                return memory.hold(
                        Batch.build(
                                types.size(),
                                rowCount,
                                i ->
                                        CudfColumn.wrap(
                                                types.get(i), table.getColumn(i).incRefCount())));
            }
        }

        @Override
        public void close() {
            data.close();
        }
    }
}
