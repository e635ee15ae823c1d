package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** Some pieces in host memory. Only the task's thread calls it, after they have been prepared. */
@Internal
public interface BatchLoad<B extends DecodableBlock> {
    /** In the order of the rows. It is called once. */
    List<B> blocks();

    /** Whether two neighbours among the blocks can be decoded together. */
    default boolean follows(B block, B before) {
        return true;
    }

    /**
     * Does what the CPU has to do for just these blocks, before {@link #decode} takes the engine.
     *
     * @param scope is closed once they are decoded
     * @throws DeclinedException as {@link #decode} does
     */
    default void prepare(List<B> blocks, Scope scope) {}

    /**
     * The stored columns of neighbouring blocks, in the task's engine. It runs inside {@link
     * TaskMemory#retry}, so it may be called again.
     *
     * @throws DeclinedException if Flink's reader must decode some of these rows
     */
    Batch decode(List<B> blocks);

    /** Whether the block would crowd out the other tasks if it were decoded at once. */
    default boolean isHuge(B block) {
        return false;
    }

    /**
     * Decodes a block that is too large for one batch. The result does not need the load.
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
