package io.flinkgpu.formats.loader;

import java.nio.ByteBuffer;
import org.apache.flink.annotation.Internal;

/** Host memory that a decoder can read. For cuDF it is pinned, as long as the pool has some. */
@Internal
public interface HostBuffer extends AutoCloseable {
    /** A direct view of its own, whose first byte has the index 0. Any thread may call this. */
    ByteBuffer window(long offset, int length);

    @Override
    void close();

    /** Gives buffers to any thread. */
    interface Allocator {
        HostBuffer allocate(long bytes);
    }
}
