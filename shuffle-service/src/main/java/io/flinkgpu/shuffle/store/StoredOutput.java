package io.flinkgpu.shuffle.store;

import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.shuffle.block.Block;
import io.flinkgpu.shuffle.block.BlockLocation;
import io.flinkgpu.shuffle.remote.protocol.BlockKey;
import io.flinkgpu.shuffle.remote.server.BlockSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.io.network.partition.ResultPartition;

/**
 * The batches that one exchange writer has put in the block store during one task attempt.
 * Thread-safe.
 */
@Internal
public final class StoredOutput implements AutoCloseable {
    private final UUID token = UUID.randomUUID();
    private final BlockLocation location;
    private final List<ResultPartition> partitions;
    private final List<SpillableBatch> batches = new ArrayList<>();
    private final TaskMemory memory;
    private boolean closed;

    /** Lives as long as any of the partitions, which belong to one task attempt. */
    StoredOutput(BlockLocation location, List<ResultPartition> partitions, TaskMemory writer) {
        this.location = location;
        this.partitions = List.copyOf(partitions);
        this.memory = writer.fork();
    }

    UUID token() {
        return token;
    }

    List<ResultPartition> partitions() {
        return partitions;
    }

    /** Takes over the batch. */
    public synchronized Block.Stored add(int partition, SpillableBatch batch) {
        if (closed) {
            batch.close();
            throw new CancelTaskException("The task's result partitions are released");
        }
        batches.add(batch);
        ExecutionAttemptID producer = partitions.get(0).getPartitionId().getProducerId();
        return new Block.Stored(
                partition,
                location,
                producer,
                new BlockKey(token, batches.size() - 1),
                batch.rowCount(),
                batch.byteSize());
    }

    /** One more handle on a batch, which stays here for other readers and later attempts. */
    synchronized Optional<SpillableBatch> share(int index) {
        return index >= 0 && index < batches.size()
                ? Optional.of(batches.get(index).share())
                : Optional.empty();
    }

    /** The same for a reader in another process, unless the batch is lost. */
    synchronized Optional<BlockSource.Loan> lend(int index) {
        return share(index).flatMap(this::lendUnlessLost);
    }

    private Optional<BlockSource.Loan> lendUnlessLost(SpillableBatch batch) {
        if (batch.isLost()) {
            batch.close();
            return Optional.empty();
        }
        return Optional.of(new BlockSource.Loan(batch, memory.fork()));
    }

    synchronized long byteSize() {
        return batches.stream().mapToLong(SpillableBatch::byteSize).sum();
    }

    @Override
    public synchronized void close() {
        closed = true;
        try (Scope scope = new Scope()) {
            scope.own(memory);
            batches.forEach(scope::own);
            batches.clear();
        }
    }
}
