package io.flinkgpu.shuffle.exchange;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.Terminal;
import io.flinkgpu.runtime.step.TerminalFactory;
import io.flinkgpu.shuffle.block.Block;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;

/**
 * The writing end of an exchange, and the terminal of its stage. It splits batches by the hash of
 * their keys, and emits a block for each part that has rows. Small batches are concatenated first,
 * so that the parts do not get tiny.
 */
@Internal
public final class ExchangeWriter implements Terminal {
    private final TaskMemory memory;
    private final BlockSender sender;
    private final int[] keys;
    private final int partitionCount;
    private final long goalBytes;

    private final List<SpillableBatch> pending = new ArrayList<>();
    private long pendingBytes;

    private ExchangeWriter(TaskMemory memory, BlockSender sender, int[] keys, int partitionCount) {
        this.memory = memory;
        this.sender = sender;
        this.keys = keys;
        this.partitionCount = keys.length == 0 ? 1 : partitionCount;
        this.goalBytes =
                Math.min(memory.targetBatchBytes(), sender.usefulBytes() * this.partitionCount);
    }

    @Override
    public void write(Batch batch) {
        if (batch.rowCount() == 0) {
            batch.close();
            return;
        }
        try (SpillableBatch held = memory.hold(batch)) {
            // A row without columns counts as a byte, which keeps the sum of rows within an int.
            long bytes = Math.max(held.byteSize(), held.rowCount());
            if (pendingBytes + bytes > goalBytes) {
                sendPending();
            }
            pending.add(held.share());
            pendingBytes += bytes;
        }
        // Copying a batch that is half full gains too little.
        if (pendingBytes >= (pending.size() == 1 ? goalBytes / 2 : goalBytes)) {
            sendPending();
        }
    }

    @Override
    public boolean staysInEngine() {
        return sender instanceof HandleSender;
    }

    @Override
    public void finish() {
        sendPending();
    }

    @Override
    public void close() {
        dropPending();
    }

    private void sendPending() {
        if (!pending.isEmpty()) {
            send(pending);
            dropPending();
            sender.flush();
        }
    }

    private void dropPending() {
        try (Scope scope = new Scope()) {
            pending.forEach(scope::own);
            pending.clear();
            pendingBytes = 0;
        }
    }

    private void send(List<SpillableBatch> group) {
        if (group.size() == 1) {
            send(group.get(0), 0, group.get(0).rowCount());
        } else if (!trySend(group, memory.engine()::concatenate, true)) {
            send(group.subList(0, group.size() / 2));
            send(group.subList(group.size() / 2, group.size()));
        }
    }

    private void send(SpillableBatch batch, int from, int to) {
        if (partitionCount == 1) {
            sender.send(0, batch);
            return;
        }
        Function<List<Batch>, Batch> rows =
                leased ->
                        to - from == batch.rowCount()
                                ? leased.get(0).retain()
                                : memory.engine().slice(leased.get(0), from, to);
        if (!trySend(List.of(batch), rows, to - from > 1)) {
            int middle = (from + to) >>> 1;
            send(batch, from, middle);
            send(batch, middle, to);
        }
    }

    /**
     * Sends the batch that {@code combine} makes of the inputs.
     *
     * @return false, with nothing sent, if it does not fit and the caller can divide it
     */
    private boolean trySend(
            List<SpillableBatch> inputs, Function<List<Batch>, Batch> combine, boolean divisible) {
        List<Batch> pieces;
        try {
            pieces = memory.retry(() -> partition(inputs, combine));
        } catch (BatchTooLargeException e) {
            if (divisible) {
                return false;
            }
            throw e;
        }
        try (Scope scope = new Scope()) {
            holdNonEmpty(pieces, scope).forEach(sender::send);
        }
        return true;
    }

    private List<Batch> partition(
            List<SpillableBatch> inputs, Function<List<Batch>, Batch> combine) {
        try (Scope result = new Scope()) {
            List<Batch> pieces;
            try (Scope scope = new Scope()) {
                List<Batch> leased = new ArrayList<>(inputs.size());
                for (SpillableBatch input : inputs) {
                    leased.add(scope.own(input.lease(memory)).batch());
                }
                Batch whole = scope.own(combine.apply(leased));
                pieces =
                        partitionCount == 1
                                ? List.of(whole.retain())
                                : memory.engine().partition(whole, keys, partitionCount);
                pieces.forEach(result::own);
            }
            result.transfer();
            return pieces;
        }
    }

    /** Makes every piece spillable before the first is sent, since sending may block. */
    private Map<Integer, SpillableBatch> holdNonEmpty(List<Batch> pieces, Scope scope) {
        Map<Integer, SpillableBatch> held = new LinkedHashMap<>();
        int next = 0;
        try {
            while (next < pieces.size()) {
                int partition = next++;
                Batch piece = pieces.get(partition);
                if (piece.rowCount() == 0) {
                    piece.close();
                } else {
                    held.put(partition, scope.own(memory.hold(piece)));
                }
            }
        } finally {
            pieces.subList(next, pieces.size()).forEach(Batch::close);
        }
        return held;
    }

    /**
     * Describes a writer.
     *
     * @param keys the columns to hash; with none, all rows are partition 0 and keep their order
     * @param partitionCount the same for all inputs that a consumer needs co-partitioned
     */
    @Internal
    public record Factory(int[] keys, int partitionCount) implements TerminalFactory<Block> {
        public Factory {
            checkArgument(keys.length == 0 || partitionCount > 0, "Keys need partitions to go to");
        }

        @Override
        public Terminal create(StepContext context, Consumer<Block> output) {
            return new ExchangeWriter(
                    context.memory(), BlockSender.create(context, output), keys, partitionCount);
        }
    }
}
