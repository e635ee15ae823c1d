package io.flinkgpu.formats.sink.encoding;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.batch.Batch;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Turns a batch of the task's engine into row groups for the files of a {@link ParquetLayout}. It
 * keeps no state, so a call can be retried.
 */
@Internal
public interface RowGroupEncoder {
    /**
     * @param batch has every column of the table, and at least one row
     * @throws DeclinedException if the table's own writer must take these rows
     */
    RowGroups encode(Batch batch);

    /** Row groups in host memory. */
    interface RowGroups extends AutoCloseable {
        /** A Parquet file that holds them. */
        List<ByteBuffer> file();

        @Override
        void close();
    }
}
