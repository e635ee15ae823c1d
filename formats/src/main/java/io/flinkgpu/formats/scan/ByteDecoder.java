package io.flinkgpu.formats.scan;

import io.flinkgpu.runtime.batch.Batch;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Decodes bytes that a scan has prepared, into columns of the task's engine. */
@Internal
public interface ByteDecoder {
    /** Host memory for the bytes. The caller closes it. */
    Body allocate(long bytes);

    /** Bytes on their way to the decoder. */
    interface Body extends AutoCloseable {
        /** A direct view of its own, whose first byte has the index 0. Any thread may call this. */
        ByteBuffer window(long offset, int length);

        /**
         * @throws DeclinedException if Flink's reader must decode these rows
         */
        Batch decode(long from, long to, List<LogicalType> types, int rows);

        @Override
        void close();
    }
}
