package io.flinkgpu.formats.text.load;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.batch.Batch;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Decodes plain rows of CSV, and converts the values that were cut out of JSON lines. */
@Internal
public interface TextDecoder extends HostBuffer.Allocator {
    /**
     * @param text whole rows, at least one, in buffers from this decoder
     * @throws DeclinedException if Flink's reader must decode these rows
     */
    Batch decode(List<Extent> text, List<LogicalType> types, int rows);

    /**
     * @param cells the engine's strings, as a column in the shape of each type; borrowed
     * @throws DeclinedException if Flink's reader must decode these rows
     */
    Batch convert(Batch cells, List<LogicalType> types);
}
