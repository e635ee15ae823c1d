package io.flinkgpu.planner.node;

import io.flinkgpu.adapter.BatchSink;
import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.join.JoinPlan;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalValues;

/** What a GPU node adds to its stage: its start, some of its steps, or its end. */
@Internal
public sealed interface StagePart {
    /** Whether the values of some row may make it raise an error. */
    default boolean canFail() {
        return false;
    }

    /** Starts a stage from files. */
    record Scan(ScanPlan plan, boolean canFail) implements StagePart {}

    /** Starts a stage from the rows of its input, one of Flink's nodes. */
    record FromRows() implements StagePart {}

    /** Starts a stage from literal rows, which Flink's source of values makes. */
    record FromValues(BatchPhysicalValues values) implements StagePart {}

    /** Ends the stage of its input and starts the next. It always blocks. */
    record Exchange(Distribution target) implements StagePart {}

    /** Starts a stage from the blocks of its inputs, which are exchanges. */
    record Union() implements StagePart {}

    /** Continues the stage of its input. */
    record Steps(List<StepFactory<Batch>> steps, CopiedColumns copies) implements StagePart {
        public Steps(List<StepFactory<Batch>> steps) {
            this(steps, CopiedColumns.NONE);
        }

        @Override
        public boolean canFail() {
            return copies.equals(CopiedColumns.NONE);
        }
    }

    /** Continues the stage of its probe input. The other input is an exchange. */
    record Join(JoinPlan plan, int probeInput, boolean broadcast, boolean canFail)
            implements StagePart {
        /** The columns that come from the probe side. */
        public CopiedColumns copies() {
            return canFail || plan.kind().tracksBuildRows()
                    ? CopiedColumns.NONE
                    : new CopiedColumns(
                            Arrays.stream(plan.output())
                                    .map(column -> column < plan.probeTypes().size() ? column : -1)
                                    .toArray());
        }
    }

    /** Ends a stage with rows for Flink's nodes. */
    record ToRows() implements StagePart {}

    /** Ends a stage, and the plan, in files or in the user's code. */
    record Sink(BatchSink<?> plan) implements StagePart {}
}
