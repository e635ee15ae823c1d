package io.flinkgpu.formats.orc.load;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.time.ReadZoneShift;
import io.flinkgpu.runtime.batch.Batch;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Decodes an {@link InMemoryOrcFile} into columns of the task's engine. */
@Internal
public interface OrcDecoder extends HostBuffer.Allocator {
    /**
     * @param body the in-memory file up to its footer, in a buffer of this decoder
     * @param tail the rest of the in-memory file
     * @param readTypes those of the in-memory file, whose rows may lack fields
     * @param types those of the batch, in which such fields are NULL
     * @param shift for the timestamps, since an in-memory file names UTC as its writer's zone
     * @throws DeclinedException if Flink's reader must decode some of these rows
     */
    Batch decode(
            Extent body,
            byte[] tail,
            List<LogicalType> readTypes,
            List<LogicalType> types,
            int rows,
            ReadZoneShift shift);
}
