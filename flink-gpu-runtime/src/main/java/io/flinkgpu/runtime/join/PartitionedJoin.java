package io.flinkgpu.runtime.join;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.HashBuckets;
import io.flinkgpu.runtime.step.StepContext;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A grace hash join, for a build side that is too large for memory. It divides the probe rows by
 * key as the build side is divided, and joins one bucket at a time.
 */
final class PartitionedJoin implements JoinStrategy {
    private final BuildSideParts division;
    private final long partBytes;
    private final @Nullable BatchQueue carried;
    private final StepContext context;
    private final TaskMemory memory;
    private final BatchQueue pending = new BatchQueue();
    private final HashBuckets buckets;
    private @Nullable JoinStrategy current;
    private int nextBucket;
    private boolean finished;

    /** Takes over the division. */
    PartitionedJoin(
            BuildSideParts division,
            long partBytes,
            @Nullable BatchQueue carried,
            StepContext context) {
        this.division = division;
        this.partBytes = partBytes;
        this.carried = carried;
        this.context = context;
        this.memory = context.memory();
        this.buckets =
                new HashBuckets(
                        division.plan().probeKeys(), division.level(), division.remaining());
        context.count(MemoryMetric.PARTITIONED_JOINS);
        if (division.level() > 0) {
            context.count(MemoryMetric.REPARTITIONS);
        }
    }

    @Override
    public void add(BatchQueue probeRows) {
        probeRows.moveTo(pending);
    }

    @Override
    public void finish() {
        finished = true;
    }

    @Override
    public @Nullable Batch next() {
        if (finished
                || !pending.fits(memory.targetBatchBytes() / 2, division.plan().probeTypes())) {
            buckets.distribute(pending, memory, Batch::retain);
        }
        while (finished && (current != null || division.remaining() > 0)) {
            if (current == null) {
                current = startBucket();
            }
            Batch batch = current.next();
            if (batch != null) {
                return batch;
            }
            current.close();
            current = null;
        }
        return null;
    }

    private JoinStrategy startBucket() {
        try (BuildSide part = division.takePart();
                BatchQueue probeRows = buckets.take(nextBucket++)) {
            // A hash table is at its worst with one hot key, but such rows stream past one easily.
            boolean idle = probeRows.isEmpty() && !part.plan().kind().tracksBuildRows();
            Optional<BatchQueue> hotRows =
                    !idle && BuildSide.memoryCost(probeRows) < part.memoryCost()
                            ? part.shareHotRows()
                            : Optional.empty();
            if (hotRows.isEmpty()) {
                return start(part.retain(), probeRows);
            }
            context.count(MemoryMetric.REVERSED_JOINS);
            try (BatchQueue streamed = hotRows.get()) {
                return start(part.swapSides(probeRows.moveTo(new BatchQueue()), memory), streamed);
            }
        }
    }

    private JoinStrategy start(BuildSide build, BatchQueue probeRows) {
        JoinStrategy joiner = new HybridJoin(build, partBytes, carried, context);
        joiner.add(probeRows);
        joiner.finish();
        return joiner;
    }

    @Override
    public void close() {
        try (division;
                buckets;
                pending) {
            if (current != null) {
                current.close();
                current = null;
            }
        }
    }
}
