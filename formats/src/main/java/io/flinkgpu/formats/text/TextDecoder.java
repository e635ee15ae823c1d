package io.flinkgpu.formats.text;

import io.flinkgpu.formats.scan.ByteDecoder;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.batch.Batch;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Decodes checked CSV lines, and converts the values that were cut out of JSON lines. */
@Internal
public interface TextDecoder extends ByteDecoder {
    /**
     * @param cells the engine's strings, a column for each type; borrowed
     * @throws DeclinedException if Flink's reader must decode these rows
     */
    Batch convert(Batch cells, List<LogicalType> types);
}
