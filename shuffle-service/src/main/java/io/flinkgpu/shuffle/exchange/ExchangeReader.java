package io.flinkgpu.shuffle.exchange;

import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.step.BlockOpener;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.shuffle.block.Block;
import io.flinkgpu.shuffle.remote.fetch.RemoteBlock;
import io.flinkgpu.shuffle.store.BlockNetwork;
import io.flinkgpu.shuffle.store.BlockStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.io.network.partition.ResultPartitionID;
import org.apache.flink.runtime.io.network.partition.consumer.InputGate;
import org.apache.flink.runtime.io.network.partition.consumer.PartitionConnectionException;
import org.apache.flink.runtime.shuffle.ShuffleServiceOptions;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * The reading end of an exchange. It turns each block into a handle on its batch, whether that came
 * inline, is stored in this process or has to be fetched.
 */
@Internal
public record ExchangeReader(List<LogicalType> types) implements BlockOpener<Block> {
    public ExchangeReader {
        types = List.copyOf(types);
    }

    @Override
    public SpillableBatch open(Block block, StepContext context) {
        if (block instanceof Block.Inline inline) {
            return context.memory().holdPacked(inline.packed(), types);
        }
        Block.Stored stored = (Block.Stored) block;
        Environment task = context.environment();
        if (stored.location().isThisProcess()) {
            SpillableBatch batch =
                    BlockStore.find(stored)
                            .orElseThrow(
                                    () ->
                                            lost(
                                                    stored,
                                                    task,
                                                    new IOException("it has no such block")));
            if (batch.isLost()) {
                batch.close();
                throw lost(
                        stored,
                        task,
                        new IOException(
                                "its GPU has failed, or something has deleted its spill file from "
                                        + CoreOptions.TMP_DIRS.key()));
            }
            return batch;
        }
        return context.services()
                .find(BlockNetwork.class)
                .orElseThrow(() -> withoutService(stored))
                .open(
                        new RemoteBlock(
                                stored.location().peer(),
                                stored.key(),
                                stored.rowCount(),
                                stored.byteSize(),
                                types,
                                context.memory(),
                                cause -> lost(stored, task, cause)),
                        context.memory());
    }

    @Override
    public long fingerprint(Block block) {
        if (block instanceof Block.Inline inline) {
            CRC32C checksum = new CRC32C();
            checksum.update(inline.packed());
            return checksum.getValue();
        }
        return ((Block.Stored) block).key().token().getLeastSignificantBits();
    }

    private static RuntimeException withoutService(Block.Stored block) {
        return new IllegalConfigurationException(
                "Cannot read %s: TaskManager %s holds it, and this one does not run the shuffle service."
                        + " Give all TaskManagers the same %s.",
                block,
                block.location().taskManager(),
                ShuffleServiceOptions.SHUFFLE_SERVICE_FACTORY_CLASS.key());
    }

    /**
     * Flink runs the producer again only if the exception names a partition that the task reads.
     * All tasks that share a broadcast read the same ones.
     */
    private static RuntimeException lost(Block.Stored block, Environment task, IOException cause) {
        String message =
                String.format(
                        "Cannot fetch %s from TaskManager %s: %s. Flink produces it again if the job has a %s.",
                        block,
                        block.location().taskManager(),
                        cause.getMessage(),
                        RestartStrategyOptions.RESTART_STRATEGY.key());
        for (InputGate gate : task.getAllInputGates()) {
            for (int i = 0; i < gate.getNumberOfInputChannels(); i++) {
                ResultPartitionID partition = gate.getChannel(i).getPartitionId();
                if (partition.getProducerId().equals(block.producer())) {
                    return new UncheckedIOException(
                            message, new PartitionConnectionException(partition, cause));
                }
            }
        }
        return new IllegalStateException(message, cause);
    }
}
