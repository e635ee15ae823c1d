package io.flinkgpu.runtime.engine.host;

import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.RowPairs;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import org.apache.arrow.memory.BufferAllocator;

/** Builds the {@link RowPairs} of a join on the CPU, once their number is known. */
final class PairWriter implements AutoCloseable {
    private final RawBuffer probeRows;
    private final RawBuffer buildRows;
    private int count;

    PairWriter(BufferAllocator allocator, int capacity) {
        probeRows = RawBuffer.allocate(allocator, (long) capacity * Integer.BYTES);
        try {
            buildRows = RawBuffer.allocate(allocator, probeRows.size());
        } catch (RuntimeException | Error e) {
            probeRows.close();
            throw e;
        }
    }

    void add(int probe, int build) {
        probeRows.putInt(count, probe);
        buildRows.putInt(count, build);
        count++;
    }

    RowPairs take() {
        return new RowPairs(
                new HostColumn(ColumnBuilder.ROW_NUMBER, count, null, null, probeRows.take()),
                new HostColumn(ColumnBuilder.ROW_NUMBER, count, null, null, buildRows.take()));
    }

    @Override
    public void close() {
        probeRows.close();
        buildRows.close();
    }
}
