package io.flinkgpu.runtime.engine.host.column;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;

/** Filters a batch by a BOOLEAN column, and sets values in such a column, on the CPU. */
@Internal
public final class Masks {
    private Masks() {}

    public static Batch filter(BufferAllocator allocator, Batch batch, Column mask) {
        int rowCount = batch.rowCount();
        checkArgument(mask.rowCount() == rowCount, "The mask and the batch differ in length");
        try (RawBuffer rows = RawBuffer.allocate(allocator, (long) rowCount * Integer.BYTES)) {
            int count = findTrue(new ColumnReader(mask), rowCount, rows);
            return count == rowCount
                    ? batch.retain()
                    : new SelectionVector(rows, 0, count).gather(allocator, batch);
        }
    }

    public static Column set(BufferAllocator allocator, Column mask, Column rows, boolean value) {
        RawBuffer numbers = new ColumnReader(rows).data();
        try (ColumnBuilder copy = new ColumnBuilder(allocator, mask.type(), mask.rowCount())) {
            RawBuffer values = copy.allocateValues();
            values.copyFrom(new ColumnReader(mask).data(), 0, 0, mask.rowCount());
            for (int i = 0; i < rows.rowCount(); i++) {
                values.putByte(numbers.getInt(i), (byte) (value ? 1 : 0));
            }
            return copy.build();
        }
    }

    /** Writes every row and keeps only the chosen, since a branch here is hard to predict. */
    private static int findTrue(ColumnReader mask, int rowCount, RawBuffer rows) {
        RawBuffer values = mask.data();
        int count = 0;
        for (int row = 0; row < rowCount; row++) {
            rows.putInt(count, row);
            count += mask.isNull(row) ? 0 : values.getByte(row) & 1;
        }
        return count;
    }
}
