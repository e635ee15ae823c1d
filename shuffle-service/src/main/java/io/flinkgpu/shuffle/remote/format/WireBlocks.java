package io.flinkgpu.shuffle.remote.format;

import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.shuffle.remote.format.BlockFormat.WireBlock;
import io.flinkgpu.shuffle.transport.Chunk;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.annotation.Internal;

/**
 * Lays the serialized blocks of one transfer end to end, so that a chunk can hold many blocks or a
 * part of one.
 */
@Internal
public final class WireBlocks<I extends WireBlock> implements AutoCloseable {
    private final BlockFormat format;
    private final List<I> wireBlocks = new ArrayList<>();
    private long length;

    public WireBlocks(BlockFormat format) {
        this.format = format;
    }

    public BlockFormat format() {
        return format;
    }

    /** Takes over the wire block. */
    public void add(I wireBlock) {
        wireBlocks.add(wireBlock);
        length += wireBlock.length();
    }

    /** Borrowed. */
    public List<I> wireBlocks() {
        return wireBlocks;
    }

    public long length() {
        return length;
    }

    /** Copies a part of one wire block to or from a chunk. */
    public interface Copy<I> {
        void run(I wireBlock, long offset, Chunk chunk, int chunkOffset, int length);
    }

    /** Copies a range of the run to or from the start of the chunk, and waits for that. */
    public void copy(long offset, Chunk chunk, int count, Copy<I> copy) {
        Objects.checkFromIndexSize(offset, count, length);
        try {
            long start = 0;
            for (I wireBlock : wireBlocks) {
                long from = Math.max(start, offset);
                long to = Math.min(start + wireBlock.length(), offset + count);
                if (from < to) {
                    copy.run(
                            wireBlock,
                            from - start,
                            chunk,
                            (int) (from - offset),
                            (int) (to - from));
                }
                start += wireBlock.length();
            }
        } finally {
            format.synchronize();
        }
    }

    @Override
    public void close() {
        try (Scope scope = new Scope()) {
            wireBlocks.forEach(scope::own);
            wireBlocks.clear();
        }
    }
}
