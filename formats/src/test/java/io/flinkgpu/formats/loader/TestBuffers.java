package io.flinkgpu.formats.loader;

import java.nio.ByteBuffer;
import java.util.List;

/** Buffers for a decoder without a GPU, and a count of them. */
public final class TestBuffers implements HostBuffer.Allocator {
    private int open;
    private int mostOpen;
    private long largest;

    @Override
    public synchronized HostBuffer allocate(long size) {
        ByteBuffer bytes = ByteBuffer.allocateDirect(Math.toIntExact(size));
        mostOpen = Math.max(mostOpen, ++open);
        largest = Math.max(largest, size);
        return new HostBuffer() {
            @Override
            public ByteBuffer window(long offset, int length) {
                return bytes.slice((int) offset, length);
            }

            @Override
            public void close() {
                synchronized (TestBuffers.this) {
                    open--;
                }
            }
        };
    }

    public synchronized int open() {
        return open;
    }

    public synchronized int mostOpen() {
        return mostOpen;
    }

    public synchronized long largest() {
        return largest;
    }

    /** The file that a decoder sees. */
    public static byte[] join(List<Extent> body, byte[] tail) {
        ByteBuffer all =
                ByteBuffer.allocate(
                        (int) body.stream().mapToLong(Extent::length).sum() + tail.length);
        body.forEach(extent -> all.put(extent.window()));
        return all.put(tail).array();
    }
}
