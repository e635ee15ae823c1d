package io.flinkgpu.lakehouse.sink;

import io.flinkgpu.runtime.step.StepContext;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;

/**
 * The data files that one attempt at a task adds to a table. The connector names them and stores
 * them, and no reader sees them before they are committed.
 *
 * @param <R> what the connector's writers send to its committer
 */
@Internal
public interface TaskFiles<R> {
    /** Travels to the tasks. */
    interface Factory<R> extends Serializable {
        TaskFiles<R> open(StepContext context);
    }

    /** A file that the engine encodes. */
    interface NewFile {
        /** The caller closes it. */
        OutputStream stream();

        /**
         * Adds the file to the results, after its stream is closed.
         *
         * @param footer Parquet's, from which the file's statistics come
         */
        void complete(long bytes, byte[] footer) throws IOException;
    }

    /**
     * Partitions are numbered from 0 as they first appear. A table without any has just number 0.
     *
     * @param row only its {@link TargetTable#partitionColumns} are read
     */
    int partitionOf(RowData row);

    NewFile create(int partition) throws IOException;

    /** Hands a row to the connector's own writer, whose files follow the engine's. */
    void write(RowData row) throws Exception;

    /** Closes the connector's writer, and describes all the files for the committer. */
    List<R> complete() throws Exception;

    /** Closes the connector's writer and deletes the files, in place of {@link #complete}. */
    void abort() throws Exception;
}
