package io.flinkgpu.formats.parquet.fallback;

import io.flinkgpu.runtime.batch.HostColumn;
import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;

/** Decodes one column of a row group on the CPU, some rows at a time. */
interface ColumnDecoder {
    /** Replaces the decoded rows with the next ones. */
    void decode(int rows) throws IOException;

    /** Some of the decoded rows, which the caller closes. */
    HostColumn copy(int from, int rows, BufferAllocator allocator);
}
