package io.flinkgpu.formats.loader.cudf;

import ai.rapids.cudf.HostMemoryBuffer;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.runtime.engine.cudf.device.NativeMemory;
import java.nio.ByteBuffer;
import org.apache.flink.annotation.Internal;

/**
 * A host buffer from cuDF's pinned pool, from which copies to the GPU are fastest. It is pageable
 * memory if the pool has too little left.
 */
@Internal
public final class PinnedBuffer implements HostBuffer {
    private final HostMemoryBuffer memory;

    private PinnedBuffer(HostMemoryBuffer memory) {
        this.memory = memory;
    }

    public static HostBuffer allocate(long bytes) {
        return new PinnedBuffer(HostMemoryBuffer.allocate(bytes, true));
    }

    /** A new reference to an extent of one of these buffers. */
    static HostMemoryBuffer slice(Extent extent) {
        return ((PinnedBuffer) extent.buffer()).memory.slice(extent.offset(), extent.length());
    }

    @Override
    public ByteBuffer window(long offset, int length) {
        return memory.asByteBuffer(offset, length);
    }

    @Override
    public void close() {
        NativeMemory.free(memory);
    }
}
