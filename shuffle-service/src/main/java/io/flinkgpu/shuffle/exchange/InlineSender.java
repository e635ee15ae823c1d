package io.flinkgpu.shuffle.exchange;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.WireFormat;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.shuffle.block.Block;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Sends the batches of an exchange as bytes through Flink's network, cut to a size that it handles
 * well.
 */
final class InlineSender implements BlockSender {
    /** Flink's receiver puts a record of over 5 MiB through a file. */
    static final long MAX_RECORD_BYTES = 4L << 20;

    /** The aim, which leaves room for rows of uneven size. */
    private static final long RECORD_BYTES = MAX_RECORD_BYTES / 2;

    /** Records wait on the heap so that the task need not queue for its permit after each. */
    private static final long MAX_WAITING_BYTES = 4 * RECORD_BYTES;

    private final TaskMemory memory;
    private final Consumer<Block> output;
    private final List<Block> waiting = new ArrayList<>();
    private long waitingBytes;

    InlineSender(TaskMemory memory, Consumer<Block> output) {
        this.memory = memory;
        this.output = output;
    }

    @Override
    public long usefulBytes() {
        return RECORD_BYTES;
    }

    @Override
    public void send(int partition, SpillableBatch batch) {
        long rows = batch.rowCount();
        long records =
                Math.min(rows, Math.max(1, Math.round((double) batch.byteSize() / RECORD_BYTES)));
        for (long i = 0; i < records; i++) {
            send(partition, batch, (int) (rows * i / records), (int) (rows * (i + 1) / records));
        }
    }

    @Override
    public void flush() {
        memory.releasePermit();
        waiting.forEach(output);
        waiting.clear();
        waitingBytes = 0;
    }

    private void send(int partition, SpillableBatch batch, int from, int to) {
        Optional<byte[]> packed = tryPack(batch, from, to);
        if (packed.isEmpty()) {
            int middle = (from + to) >>> 1;
            send(partition, batch, from, middle);
            send(partition, batch, middle, to);
            return;
        }
        waiting.add(new Block.Inline(partition, packed.get()));
        waitingBytes += packed.get().length;
        if (waitingBytes >= MAX_WAITING_BYTES) {
            flush();
        }
    }

    /** Empty if there are several rows, and they are too large for a record or for the engine. */
    private Optional<byte[]> tryPack(SpillableBatch batch, int from, int to) {
        boolean divisible = to - from > 1;
        try {
            return memory.retry(
                    () -> {
                        try (SpillableBatch.Lease lease = batch.lease(memory);
                                Batch rows = rows(lease.batch(), from, to)) {
                            if (divisible && rows.hostByteSize() > MAX_RECORD_BYTES) {
                                return Optional.empty();
                            }
                            try (Batch host = memory.engine().download(rows)) {
                                return Optional.of(WireFormat.pack(host));
                            }
                        }
                    });
        } catch (BatchTooLargeException e) {
            if (divisible) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private Batch rows(Batch batch, int from, int to) {
        return to - from == batch.rowCount()
                ? batch.retain()
                : memory.engine().slice(batch, from, to);
    }
}
