package io.flinkgpu.formats.arrow;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferManager;
import org.apache.arrow.memory.ReferenceManager;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/**
 * The allocator of one open Arrow file, which frees all its buffers when it is closed. Arrow's
 * reader loses track of some when it fails on a damaged file.
 */
final class FileAllocator extends RootAllocator {
    private final List<ReferenceManager> allocated = new ArrayList<>();

    @Override
    public ArrowBuf buffer(long bytes, @Nullable BufferManager manager) {
        ArrowBuf buffer = super.buffer(bytes, manager);
        if (bytes > 0) {
            allocated.add(buffer.getReferenceManager());
        }
        return buffer;
    }

    /** Stops tracking the buffers that have been freed. */
    void forgetFreed() {
        allocated.removeIf(buffer -> buffer.getRefCount() == 0);
    }

    @Override
    public void close() {
        forgetFreed();
        allocated.forEach(buffer -> buffer.release(buffer.getRefCount()));
        allocated.clear();
        super.close();
    }
}
