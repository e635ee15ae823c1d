package io.flinkgpu.runtime.join;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.StepContext;
import org.jspecify.annotations.Nullable;

/**
 * Joins in memory for as long as that works. If the build side turns out too large, at the start or
 * midway, it divides that side and goes on with the parts.
 */
final class HybridJoin implements JoinStrategy {
    private final long allowance;
    private final @Nullable BatchQueue carried;
    private final StepContext context;
    private JoinStrategy current;
    private boolean finished;

    /**
     * Takes over the reference to the build side.
     *
     * @param carried where probe rows go with their masks, instead of coming out by themselves,
     *     because more build rows await them; null if none do
     */
    HybridJoin(BuildSide build, long allowance, @Nullable BatchQueue carried, StepContext context) {
        this.allowance = allowance;
        this.carried = carried;
        this.context = context;
        this.current = new InMemoryJoin(build, allowance, carried, context);
    }

    @Override
    public void add(BatchQueue probeRows) {
        current.add(probeRows);
    }

    @Override
    public void finish() {
        finished = true;
        current.finish();
    }

    @Override
    public @Nullable Batch next() {
        Batch batch = current.next();
        if (current instanceof InMemoryJoin resident && resident.isBuildSideTooLarge()) {
            divide(resident);
            return current.next();
        }
        if (batch == null && finished) {
            // The joins after this one may need the room.
            current.close();
        }
        return batch;
    }

    private void divide(InMemoryJoin resident) {
        // Tasks that share a build side work on different parts of it at the same time.
        long partBytes = Math.min(allowance, context.share().residentBytes());
        try (resident) {
            BuildSideParts division = resident.divideBuildSide(partBytes);
            current =
                    division.byKey()
                            ? new PartitionedJoin(division, partBytes, carried, context)
                            : new ChunkedJoin(division, partBytes, carried, context);
            current.add(resident.pendingProbeRows());
        }
        if (finished) {
            current.finish();
        }
    }

    @Override
    public void close() {
        current.close();
    }
}
