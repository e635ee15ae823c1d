package io.flinkgpu.handoff;

import io.flinkgpu.compat.Reflection;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.flink.table.api.TableException;

/**
 * Passes batches to the copy of the Arrow library that the user's job brings. The plugin's jar has
 * its own Arrow under other names, so a batch crosses in Arrow's stream format, which every version
 * reads, at the cost of one copy.
 *
 * @param <T> that library's VectorSchemaRoot
 */
final class UserArrowLibrary<T> {
    /** In parts, since the build would relocate the whole name. */
    private static final String PACKAGE = String.join(".", "org", "apache", "arrow");

    private final Class<?> readerClass;

    /** It stays open, since a consumer may keep copies in it. By itself it holds no memory. */
    private final Object allocator;

    UserArrowLibrary(ClassLoader job) {
        try {
            readerClass = Reflection.loadClass(PACKAGE + ".vector.ipc.ArrowStreamReader", job);
            allocator =
                    Reflection.create(Reflection.loadClass(PACKAGE + ".memory.RootAllocator", job));
        } catch (RuntimeException | LinkageError e) {
            throw new TableException(
                    "ArrowHandOff cannot use this job's Arrow: put arrow-vector and arrow-memory-unsafe into the job's jar.",
                    e);
        }
    }

    /** Calls the consumer with a copy of the batch. */
    @SuppressWarnings("unchecked")
    void lend(VectorSchemaRoot batch, BatchConsumer<T> consumer) throws Exception {
        Pipe pipe = new Pipe();
        try (ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, pipe)) {
            writer.writeBatch();
        }
        try (AutoCloseable reader =
                (AutoCloseable) Reflection.create(readerClass, pipe, allocator)) {
            Reflection.call(reader, "loadNextBatch");
            consumer.accept((T) Reflection.call(reader, "getVectorSchemaRoot"));
        }
    }

    /** Gives back what was written. The vectors must stay open, since it holds views of them. */
    private static final class Pipe implements ByteChannel {
        private final Queue<ByteBuffer> parts = new ArrayDeque<>();

        @Override
        public int write(ByteBuffer source) {
            int length = source.remaining();
            // The writer reuses the heap buffers that hold its headers.
            parts.add(
                    source.isDirect()
                            ? source.slice()
                            : ByteBuffer.allocate(length).put(source.slice()).flip());
            source.position(source.limit());
            return length;
        }

        @Override
        public int read(ByteBuffer target) {
            ByteBuffer part = parts.peek();
            if (part == null) {
                return -1;
            }
            int length = Math.min(part.remaining(), target.remaining());
            target.put(part.slice(part.position(), length));
            part.position(part.position() + length);
            if (!part.hasRemaining()) {
                parts.remove();
            }
            return length;
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }
}
