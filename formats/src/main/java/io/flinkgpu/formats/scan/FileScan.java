package io.flinkgpu.formats.scan;

import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.step.StepContext;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;

/**
 * A scan of a table's files in one format, such as Parquet. The JobManager asks it which parts of
 * the files to read, and each task opens a {@link Reader} for the parts that it is given.
 */
@Internal
public interface FileScan extends Serializable {
    /**
     * Lists the files, and gives the smallest parts of them that may hold wanted rows, such as row
     * groups. The parts of a file are next to each other.
     */
    List<FilePart> listParts();

    /** Finds the files that the GPU would not decode, and reads no rows for that. */
    default FallbackFiles fallbackFiles() {
        return FallbackFiles.NONE;
    }

    /** How many tasks should read at a time. */
    default Sharing sharing() {
        return Sharing.ALL_TASKS;
    }

    /**
     * Makes a function with which one task drops parts that cannot hold a wanted row, by evidence
     * that the listing did not have. Text drops none, because Flink would fail on a bad line in a
     * dropped part.
     *
     * @param dynamicFilters see {@link StepContext#dynamicFilters}
     */
    default UnaryOperator<List<FilePart>> pruner(Supplier<List<Expression>> dynamicFilters) {
        return UnaryOperator.identity();
    }

    /** The same scan, for a plan that needs Flink's order of the rows. */
    default FileScan ordered() {
        return this;
    }

    /** Opens the reader of one task, which the caller closes. */
    Reader open(StepContext context);

    /** How the splits are shared among the tasks of a TaskManager that has a GPU. */
    enum Sharing {
        /** Every task reads. That suits a format that the task's own thread has to decode. */
        ALL_TASKS,

        /**
         * Only a few tasks read. Their threads only hand bytes to the GPU, so a few keep it busy.
         */
        FEW_TASKS,

        /**
         * A few tasks, each of which takes splits only to fill a batch, as {@link
         * BatchReader#hasRoom} tells, and neither to read ahead nor for the tasks that wait. That
         * shares the work out evenly where a small batch takes as long as a full one.
         */
        FULL_BATCHES
    }

    /** Turns the splits of one task into readers of batches. */
    interface Reader extends AutoCloseable {
        /**
         * Makes the readers for a split, in the order in which to drain them. A reader holds no
         * resource until it is first called.
         */
        List<BatchReader> plan(ScanSplit split);

        @Override
        void close();
    }
}
