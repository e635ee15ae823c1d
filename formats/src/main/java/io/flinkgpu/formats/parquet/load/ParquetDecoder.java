package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.batch.Batch;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Decodes a Parquet file that exists only in memory: column chunks from one or more real files,
 * followed by a footer made for them.
 */
@Internal
public interface ParquetDecoder extends HostBuffer.Allocator {
    /**
     * Decodes the row groups that the footer lists into columns of the task's engine.
     *
     * @param body the in-memory file up to its footer, in buffers of this decoder
     * @param footer the rest of the in-memory file, to its last byte
     * @param columns each of their leaves is a column of the file
     * @throws DeclinedException if Flink's reader must decode some of these rows
     */
    Batch decode(List<Extent> body, byte[] footer, List<DecoderColumn> columns, int rows);
}
