package io.flinkgpu.formats.loader;

import java.nio.ByteBuffer;
import org.apache.flink.annotation.Internal;

/**
 * Host memory into which the bytes of files are fetched for a decoder. For cuDF it is pinned
 * memory, unless the pinned pool is used up.
 */
@Internal
public interface HostBuffer extends AutoCloseable {
    /**
     * Makes a new direct view of a range, whose first byte has the index 0. Any thread may call
     * this.
     */
    ByteBuffer window(long offset, int length);

    @Override
    void close();

    /** Allocates the kind of buffer that a decoder reads. Any thread may call it. */
    interface Allocator {
        HostBuffer allocate(long bytes);
    }
}
