package io.flinkgpu.shuffle.store;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.runtime.GpuRuntime;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.shuffle.block.Block;
import io.flinkgpu.shuffle.block.BlockLocation;
import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import io.flinkgpu.shuffle.remote.server.BlockSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.io.network.partition.ResultPartition;
import org.apache.flink.runtime.io.network.partition.ResultPartitionID;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the blocks that the tasks of one TaskManager have written, until their result partitions
 * are released. Flink announces an orderly release only; the partitions of a failed or cancelled
 * attempt go without a word, so a thread looks for them. Thread-safe.
 */
@Internal
public final class BlockStore implements BlockSource, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BlockStore.class);
    private static final long SWEEP_MILLISECONDS = 100;

    private final String taskManager;

    private final Map<UUID, StoredOutput> outputs = new ConcurrentHashMap<>();
    private final ScheduledExecutorService sweeper =
            Executors.newSingleThreadScheduledExecutor(
                    new ExecutorThreadFactory("flink-gpu-block-sweeper"));

    private Function<String, PeerAddress> address = host -> new PeerAddress(host, 0, 0);

    public BlockStore(String taskManager) {
        this.taskManager = taskManager;
    }

    /**
     * Returns a new handle on the block's batch, if a store in this JVM still has it. The
     * TaskManagers of an embedded Flink read each other's blocks in place.
     */
    public static Optional<SpillableBatch> find(Block.Stored block) {
        return GpuRuntime.running().stream()
                .flatMap(runtime -> runtime.services().find(BlockStore.class).stream())
                .flatMap(store -> Stream.ofNullable(store.outputs.get(block.key().token())))
                .findFirst()
                .flatMap(output -> output.share(block.key().index()));
    }

    @Override
    public Optional<Loan> lend(BlockKey key) {
        return Optional.ofNullable(outputs.get(key.token()))
                .flatMap(output -> output.lend(key.index()));
    }

    public long byteSize() {
        return outputs.values().stream().mapToLong(StoredOutput::byteSize).sum();
    }

    /** Makes later handles point to the network that serves this store. */
    public synchronized void servedBy(BlockNetwork network) {
        address = network::address;
    }

    public void start() {

        sweeper.scheduleWithFixedDelay(
                () -> sweep(Set.of()),
                SWEEP_MILLISECONDS,
                SWEEP_MILLISECONDS,
                TimeUnit.MILLISECONDS);
    }

    /**
     * The store owns the output.
     *
     * @param host the name by which other TaskManagers reach this one
     */
    public synchronized StoredOutput createOutput(
            List<ResultPartition> partitions, String host, TaskMemory writer) {
        checkState(!sweeper.isShutdown(), "The TaskManager is shutting down");
        StoredOutput output =
                new StoredOutput(
                        BlockLocation.inThisProcess(taskManager, address.apply(host)),
                        partitions,
                        writer);
        outputs.put(output.token(), output);
        return output;
    }

    /** Frees in the background, without waiting for Flink to finish releasing the partitions. */
    public synchronized void release(Collection<ResultPartitionID> partitions) {
        if (!sweeper.isShutdown() && !outputs.isEmpty()) {
            Set<ResultPartitionID> released = Set.copyOf(partitions);
            sweeper.execute(() -> sweep(released));
        }
    }

    @Override
    public synchronized void close() {

        sweeper.shutdown();
        outputs.values().forEach(this::free);
    }

    private void sweep(Set<ResultPartitionID> released) {
        Predicate<ResultPartition> isGone =
                partition ->
                        partition.isReleased() || released.contains(partition.getPartitionId());
        for (StoredOutput output : outputs.values()) {
            if (output.partitions().stream().allMatch(isGone)) {
                free(output);
            }
        }
    }

    private void free(StoredOutput output) {
        outputs.remove(output.token());
        try {
            output.close();
        } catch (RuntimeException e) {
            LOG.warn("Cannot free the blocks of {}", output.partitions(), e);
        }
    }
}
