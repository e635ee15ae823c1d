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
    List<FilePart> listParts();

    default Sharing sharing() {
        return Sharing.ALL_TASKS;
    }

    /**
     * Prepares one task for leaving out blocks that the listing had to keep. Text has none: Flink
     * would fail on a bad line in it.
     *
     * @param dynamicFilters see {@link StepContext#dynamicFilters}
     */
    default UnaryOperator<List<FilePart>> pruner(Supplier<List<Expression>> dynamicFilters) {
        return UnaryOperator.identity();
    }

    /** Prepares one task for reading. */
    Reader open(StepContext context);

    /** How the splits go to tasks that have a GPU. */
    enum Sharing {
        ALL_TASKS,

        /** A task's own thread only hands bytes to the GPU, so that a few keep it busy. */
        FEW_TASKS,

        /**
         * A few tasks, each of which takes splits only to fill a batch, as {@link
         * BatchReader#hasRoom} tells, and neither to read ahead nor for the tasks that wait. That
         * shares the work out evenly where a small batch takes as long as a full one.
         */
        FULL_BATCHES
    }

    /** Turns one task's splits into work. */
    interface Reader extends AutoCloseable {
        /** The work holds no resource until it is first called. */
        List<BatchReader> plan(ScanSplit split);

        @Override
        void close();
    }
}
