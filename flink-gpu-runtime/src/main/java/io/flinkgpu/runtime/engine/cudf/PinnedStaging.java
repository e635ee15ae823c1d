package io.flinkgpu.runtime.engine.cudf;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.HostMemoryBuffer;
import ai.rapids.cudf.MemoryBuffer;
import ai.rapids.cudf.PinnedMemoryPool;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * Copies between Arrow buffers and the device through a window of pinned memory, so that many small
 * buffers share one wait and the bus works while the CPU fills the window. With no pinned memory
 * free, it copies directly.
 */
final class PinnedStaging implements AutoCloseable {
    private static final long MAX_WINDOW_BYTES = 32L << 20;
    private static final long PIECE_BYTES = 4L << 20;

    private final @Nullable HostMemoryBuffer window;
    private final List<Arrival> arrivals = new ArrayList<>();
    private long used;

    /** Bytes on their way into the window, and where they belong. */
    private record Arrival(long source, long target, long length) {}

    /** Memory that Arrow owns, as cuDF's copies take it. */
    private static final class Borrowed extends MemoryBuffer {
        Borrowed(long address, long length) {
            super(address, length);
        }

        @Override
        public MemoryBuffer slice(long offset, long sliceLength) {
            return new Borrowed(getAddress() + offset, sliceLength);
        }
    }

    PinnedStaging(long expectedBytes) {
        window =
                expectedBytes == 0
                        ? null
                        : PinnedMemoryPool.tryAllocate(Math.min(expectedBytes, MAX_WINDOW_BYTES));
        // The pool hands memory over in stream order: cuDF may be using it until the stream gets
        // here.
        Cuda.DEFAULT_STREAM.sync();
    }

    /** The source is free on return, and later work on this thread sees the target. */
    void toDevice(ArrowBuf source, BaseDeviceMemoryBuffer target, long length) {
        if (window == null) {
            target.copyFromMemoryBuffer(
                    0,
                    new Borrowed(source.memoryAddress(), length),
                    0,
                    length,
                    Cuda.DEFAULT_STREAM);
            return;
        }
        long done = 0;
        while (done < length) {
            long piece = makeRoom(window, length - done);
            MemoryUtil.copyMemory(source.memoryAddress() + done, window.getAddress() + used, piece);
            target.copyFromMemoryBufferAsync(done, window, used, piece, Cuda.DEFAULT_STREAM);
            used += piece;
            done += piece;
        }
    }

    /** The target is complete after {@link #flush}. */
    void toHost(BaseDeviceMemoryBuffer source, ArrowBuf target, long length) {
        if (window == null) {
            new Borrowed(target.memoryAddress(), length)
                    .copyFromMemoryBuffer(0, source, 0, length, Cuda.DEFAULT_STREAM);
            return;
        }
        long done = 0;
        while (done < length) {
            long piece = makeRoom(window, length - done);
            window.copyFromMemoryBufferAsync(used, source, done, piece, Cuda.DEFAULT_STREAM);
            arrivals.add(
                    new Arrival(window.getAddress() + used, target.memoryAddress() + done, piece));
            used += piece;
            done += piece;
        }
    }

    /** Returns how many of the wanted bytes can go next. */
    private long makeRoom(HostMemoryBuffer pinned, long wanted) {
        if (used == pinned.getLength()) {
            flush();
        }
        return Math.min(Math.min(wanted, PIECE_BYTES), pinned.getLength() - used);
    }

    void flush() {
        Cuda.DEFAULT_STREAM.sync();
        for (Arrival arrival : arrivals) {
            MemoryUtil.copyMemory(arrival.source(), arrival.target(), arrival.length());
        }
        arrivals.clear();
        used = 0;
    }

    /** Waits for copies under way, and drops downloads that were not flushed. */
    @Override
    public void close() {
        if (window != null) {
            try (window) {
                Cuda.DEFAULT_STREAM.sync();
            }
        }
    }
}
