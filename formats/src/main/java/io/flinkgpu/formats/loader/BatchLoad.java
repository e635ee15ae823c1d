package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * The bytes for about one batch, which a {@link Format} has fetched into host memory, and the means
 * to decode them. Only the task's thread calls it, and only after the background work has ended.
 */
@Internal
public interface BatchLoad<B extends DecodableBlock> {
    /** The blocks that were fetched, in the order of their rows. It is called once. */
    List<B> blocks();

    /** Whether two neighbours among the blocks can be decoded together. */
    default boolean canDecodeTogether(B block, B before) {
        return true;
    }

    /**
     * Does any work on the CPU that is needed to decode just these blocks. It is called before
     * {@link #decode}, while other tasks may use the GPU.
     *
     * @param scope owns what this allocates, and is closed once the blocks are decoded
     * @throws DeclinedException as {@link #decode} does
     */
    default void prepare(List<B> blocks, Scope scope) {}

    /**
     * Decodes neighbouring blocks into one batch, which has only the columns that the files store.
     * It runs inside {@link TaskMemory#retry}, so it is called again if memory runs out.
     *
     * @throws DeclinedException if Flink's reader must decode some of these rows
     */
    Batch decode(List<B> blocks);

    /** Whether decoding the block at once would take too much memory from the other tasks. */
    default boolean isTooLargeForOneBatch(B block) {
        return false;
    }

    /**
     * Decodes a block that is too large for one batch. The reader stays valid after this load is
     * closed.
     *
     * @throws BatchTooLargeException if the format cannot do that
     * @throws DeclinedException as {@link #decode} does
     */
    default BatchReader decodeInParts(B block) {
        throw new BatchTooLargeException("The format decodes only whole blocks", null);
    }

    /** Reads a block with Flink's own code. The load stays open until the result has ended. */
    BatchReader readWithFlink(B block);
}
