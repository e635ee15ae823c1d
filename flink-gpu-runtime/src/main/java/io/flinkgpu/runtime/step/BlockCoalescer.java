package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The first step of a stage that reads an exchange. It concatenates the blocks, in order, into
 * batches of the target size.
 */
@Internal
public final class BlockCoalescer<B> implements Step<B> {
    /** Reads the blocks that the opener understands. */
    public record Factory<B>(BlockOpener<B> opener) implements StepFactory<B> {
        @Override
        public Step<B> create(StepContext context) {
            return new BlockCoalescer<>(opener, context);
        }
    }

    private final BlockOpener<B> opener;
    private final StepContext context;
    private final BatchQueue blocks = new BatchQueue();
    private boolean finished;

    /** Whether the blocks of the next batch should be on their way while one is worked on. */
    private boolean readsAhead;

    private BlockCoalescer(BlockOpener<B> opener, StepContext context) {
        this.opener = opener;
        this.context = context;
    }

    @Override
    public void add(B block) {
        SpillableBatch handle = opener.open(block, context);
        blocks.add(handle);
        readsAhead |= handle.prefetch();
    }

    @Override
    public void finish() {
        finished = true;
    }

    @Override
    public @Nullable Batch next() {
        TaskMemory memory = context.memory();
        long enough = memory.targetBatchBytes() * (readsAhead ? 2 : 1);
        boolean ready = finished ? !blocks.isEmpty() : blocks.byteSize() >= enough;
        return ready ? blocks.takeCoalesced(memory) : null;
    }

    @Override
    public void close() {
        blocks.close();
    }
}
