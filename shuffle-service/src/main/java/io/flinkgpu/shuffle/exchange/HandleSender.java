package io.flinkgpu.shuffle.exchange;

import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.shuffle.block.Block;
import io.flinkgpu.shuffle.store.BlockStore;
import io.flinkgpu.shuffle.store.StoredOutput;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Sends the batches of an exchange by leaving them in the block store, and emitting only handles on
 * them.
 */
final class HandleSender implements BlockSender {
    private final TaskMemory memory;
    private final List<OutputEdge> edges;
    private final StoredOutput stored;
    private final Consumer<Block> output;
    private final List<Block> waiting = new ArrayList<>();

    HandleSender(
            StepContext context, BlockStore store, List<OutputEdge> edges, Consumer<Block> output) {
        this.memory = context.memory();
        this.edges = edges;
        this.stored =
                store.createOutput(
                        edges.stream().map(OutputEdge::partition).toList(),
                        context.environment().getTaskManagerInfo().getTaskManagerExternalAddress(),
                        memory);
        this.output = output;
    }

    @Override
    public long usefulBytes() {
        return memory.targetBatchBytes();
    }

    @Override
    public void send(int partition, SpillableBatch batch) {
        Block.Stored block = stored.add(partition, batch.share());
        edges.forEach(edge -> edge.count(block));
        waiting.add(block);
    }

    @Override
    public void flush() {
        memory.releasePermit();
        waiting.forEach(output);
        waiting.clear();
    }
}
