package io.flinkgpu.runtime.join;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Drops rows early that a later step would drop anyway, for as long as that pays. After a batch of
 * which most rows have passed, it lets several through untested, and then tries again.
 */
@Internal
public final class KeyFilterStep implements Step<Batch> {
    private static final int UNTESTED_BATCHES = 7;

    private final Scope resources = new Scope();
    private final BatchQueue untested = resources.own(new BatchQueue());
    private final @Nullable Step<Batch> filter;
    private final TaskMemory memory;

    /** The rows of the last batch that was tested, and those of them that have passed. */
    private long tested;

    private long passed;
    private int batchesToSkip;

    /**
     * @param filter a semi join, which is taken over, or null if the keys are too many to be of use
     */
    public KeyFilterStep(@Nullable Step<Batch> filter, TaskMemory memory) {
        this.filter = filter == null ? null : resources.own(filter);
        this.memory = memory;
    }

    @Override
    public void add(Batch input) {
        if (passed > tested / 2) {
            batchesToSkip = UNTESTED_BATCHES;
        }
        passed = 0;
        if (filter == null || batchesToSkip > 0) {
            batchesToSkip = Math.max(0, batchesToSkip - 1);
            untested.add(memory.hold(input));
        } else {
            tested = input.rowCount();
            filter.add(input);
        }
    }

    @Override
    public void finish() {
        if (filter != null) {
            filter.finish();
        }
    }

    @Override
    public @Nullable Batch next() {
        if (!untested.isEmpty()) {
            return untested.takeFirst(memory);
        }
        Batch batch = filter == null ? null : filter.next();
        if (batch != null) {
            passed += batch.rowCount();
        }
        return batch;
    }

    @Override
    public void close() {
        resources.close();
    }
}
