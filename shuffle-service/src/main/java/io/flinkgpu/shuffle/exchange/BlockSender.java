package io.flinkgpu.shuffle.exchange;

import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.shuffle.block.Block;
import io.flinkgpu.shuffle.store.BlockStore;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Turns partitioned batches into blocks, and emits them in order without the task's permit. */
sealed interface BlockSender permits InlineSender, HandleSender {
    /** Sends handles where the TaskManager and the operator's edges allow, and bytes elsewhere. */
    static BlockSender create(StepContext context, Consumer<Block> output) {
        List<OutputEdge> edges = OutputEdge.forHandles(context.environment());
        Optional<BlockStore> store =
                edges.isEmpty() ? Optional.empty() : context.services().find(BlockStore.class);
        return store.isPresent()
                ? new HandleSender(context, store.get(), edges, output)
                : new InlineSender(context.memory(), output);
    }

    /** The size beyond which a larger batch gains nothing. */
    long usefulBytes();

    /** Borrows the batch. Its blocks may wait for {@link #flush}. */
    void send(int partition, SpillableBatch batch);

    void flush();
}
