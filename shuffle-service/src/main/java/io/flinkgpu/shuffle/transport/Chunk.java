package io.flinkgpu.shuffle.transport;

import static org.apache.flink.util.Preconditions.checkState;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.flink.annotation.Internal;

/** A buffer that a transport sends from or receives into, on loan from its pool until closed. */
@Internal
public final class Chunk implements AutoCloseable {
    /** An allocation that never moves. */
    public interface Memory extends AutoCloseable {
        long address();

        int capacity();

        boolean onDevice();

        @Override
        void close();
    }

    private final ChunkPool pool;
    private final Memory memory;
    private boolean closed;
    private boolean exposed;

    Chunk(ChunkPool pool, Memory memory) {
        this.pool = pool;
        this.memory = memory;
    }

    public Memory memory() {
        return memory;
    }

    /** A new view of the first bytes of a chunk in host memory. */
    public ByteBuffer view(int length) {
        checkState(!memory.onDevice(), "The chunk is in device memory");
        Objects.checkFromIndexSize(0, length, memory.capacity());
        return MemoryUtil.directBuffer(memory.address(), length);
    }

    /**
     * Says whether a peer may read or write this memory without further word. A frozen peer may do
     * so at any later time, so a chunk that is closed while exposed is never lent again. Its memory
     * is freed once it is known not to be exposed any more.
     */
    public synchronized void setExposed(boolean exposed) {
        if (closed && this.exposed && !exposed) {
            pool.freeRetired(memory);
        }
        this.exposed = exposed;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            pool.giveBack(memory, exposed);
        }
    }
}
