package io.flinkgpu.formats.scan;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.engine.Engine;
import java.util.BitSet;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.BooleanType;

/** Filters a batch in the engine by a set of row numbers that was computed on the host. */
@Internal
public final class RowMask {
    private RowMask() {}

    /** A new batch with the rows whose bits are set. It allocates engine memory. */
    public static Batch keep(BitSet kept, Batch batch, Engine engine) {
        int rows = batch.rowCount();
        if (kept.nextClearBit(0) >= rows) {
            return batch.retain();
        }
        ArrowBuf flags = engine.hostAllocator().buffer(rows);
        try (Batch host = Batch.of(new HostColumn(new BooleanType(), rows, null, null, flags))) {
            flags.setZero(0, rows);
            kept.stream().forEach(row -> flags.setByte(row, 1));
            try (Batch mask = engine.upload(host)) {
                return engine.filter(batch, mask.column(0));
            }
        }
    }
}
