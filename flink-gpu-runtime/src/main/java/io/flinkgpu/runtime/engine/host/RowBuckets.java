package io.flinkgpu.runtime.engine.host;

import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Groups row numbers by a small integer, such as a partition number, with a counting sort. Bucket
 * {@code b} is {@code rows} from {@code start(b)} up to {@code start(b + 1)}, in ascending order.
 * It owns both buffers.
 */
record RowBuckets(RawBuffer starts, RawBuffer rows) implements AutoCloseable {
    /** A counting sort of one bucket number a row. */
    static RowBuckets sort(BufferAllocator allocator, RawBuffer numbers, int rowCount, int count) {
        try (Scope scope = new Scope()) {
            RawBuffer starts =
                    scope.own(RawBuffer.filled(allocator, (count + 1L) * Integer.BYTES, 0));
            RawBuffer rows =
                    scope.own(RawBuffer.allocate(allocator, (long) rowCount * Integer.BYTES));
            for (int row = 0; row < rowCount; row++) {
                int bucket = numbers.getInt(row);
                starts.putInt(bucket, starts.getInt(bucket) + 1);
            }
            for (int bucket = 0; bucket < count; bucket++) {
                starts.putInt(bucket + 1L, starts.getInt(bucket) + starts.getInt(bucket + 1L));
            }
            // Each entry is now its bucket's end. Filling backwards moves it to the start.
            for (int row = rowCount - 1; row >= 0; row--) {
                int bucket = numbers.getInt(row);
                int position = starts.getInt(bucket) - 1;
                starts.putInt(bucket, position);
                rows.putInt(position, row);
            }
            scope.transfer();
            return new RowBuckets(starts, rows);
        }
    }

    int start(int bucket) {
        return starts.getInt(bucket);
    }

    int size(int bucket) {
        return starts.getInt(bucket + 1L) - starts.getInt(bucket);
    }

    long byteSize() {
        return starts.size() + rows.size();
    }

    @Override
    public void close() {
        starts.close();
        rows.close();
    }
}
