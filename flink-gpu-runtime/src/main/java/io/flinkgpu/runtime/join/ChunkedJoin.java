package io.flinkgpu.runtime.join;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.StepContext;
import org.jspecify.annotations.Nullable;

/**
 * Joins out of core when the build side cannot be divided by key, as with one hot key or none. It
 * cuts the build side into chunks, and joins all probe rows with each chunk in turn. Probe rows
 * carry a mask of their matches from pass to pass, and those that come out without a partner do so
 * in the last pass.
 */
final class ChunkedJoin implements JoinStrategy {
    private final BuildSideParts division;
    private final long partBytes;
    private final @Nullable BatchQueue carried;
    private final StepContext context;

    /** The probe rows of the next pass. */
    private final BatchQueue waiting = new BatchQueue();

    private @Nullable JoinStrategy pass;
    private boolean finished;

    /** Takes over the division. */
    ChunkedJoin(
            BuildSideParts division,
            long partBytes,
            @Nullable BatchQueue carried,
            StepContext context) {
        this.division = division;
        this.partBytes = partBytes;
        this.carried = carried;
        this.context = context;
        context.count(MemoryMetric.CHUNKED_JOINS);
    }

    @Override
    public void add(BatchQueue probeRows) {
        probeRows.moveTo(waiting);
    }

    @Override
    public void finish() {
        finished = true;
    }

    @Override
    public @Nullable Batch next() {
        while (finished && (pass != null || division.remaining() > 0)) {
            if (pass == null) {
                pass = startPass();
            }
            Batch batch = pass.next();
            if (batch != null) {
                return batch;
            }
            pass.close();
            pass = null;
        }
        return null;
    }

    private JoinStrategy startPass() {
        BuildSide chunk = division.takePart();
        boolean last = division.remaining() == 0;
        boolean masks = !last && division.plan().kind().tracksProbeRows();
        JoinStrategy joiner = new HybridJoin(chunk, partBytes, masks ? waiting : carried, context);
        joiner.add(last || masks ? waiting : waiting.share());
        joiner.finish();
        return joiner;
    }

    @Override
    public void close() {
        try (division;
                waiting) {
            if (pass != null) {
                pass.close();
                pass = null;
            }
        }
    }
}
