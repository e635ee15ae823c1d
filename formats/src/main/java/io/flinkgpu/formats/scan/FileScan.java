package io.flinkgpu.formats.scan;

import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.step.StepContext;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;

/** The side of a scan that depends on the file format. */
@Internal
public interface FileScan extends Serializable {
    /** Lists the files and gives the smallest parts that may hold wanted rows, file by file. */
    List<FilePart> survey();

    /**
     * Whether a task's own thread only hands this format's bytes to a GPU, so that a few keep it
     * busy.
     */
    default boolean needsFewTasks() {
        return false;
    }

    /**
     * Whether a task should take splits only to fill a batch, as {@link ScanWork#hasRoom} tells,
     * and neither to read ahead nor for the tasks that wait. That shares the work out evenly where
     * a small batch takes as long as a full one.
     */
    default boolean fillsBatches() {
        return false;
    }

    /**
     * Prepares one task for leaving out blocks that the survey had to keep. Text has none: Flink
     * would fail on a bad line in it.
     *
     * @param wantedKeys see {@link StepContext#wantedKeys}
     */
    default UnaryOperator<List<FilePart>> pruner(Supplier<List<Expression>> wantedKeys) {
        return UnaryOperator.identity();
    }

    /** Prepares one task for reading. */
    Reader open(StepContext context);

    /** Turns one task's splits into work. */
    interface Reader extends AutoCloseable {
        /** The work holds no resource until it is first called. */
        List<ScanWork> plan(ScanSplit split);

        @Override
        void close();
    }
}
