package io.flinkgpu.runtime.engine.host;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.host.column.SelectionVector;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Splits a batch on the CPU by the hash of its keys, and sends each key where libcudf's {@code
 * hash_partition} does. A value's hash is that of its stored bytes; a row's hash starts as that of
 * its first key, and takes in each further one as Boost's {@code hash_combine} would; the partition
 * is the unsigned remainder.
 */
final class HashPartitioner {
    private static final int NULL_HASH = 0xFFFF_FFFF;
    private static final int GOLDEN_RATIO = 0x9E37_79B9;

    private HashPartitioner() {}

    static List<Batch> partition(BufferAllocator allocator, Batch batch, int[] keys, int count) {
        checkArgument(count > 0, "Cannot split a batch into %s partitions", count);
        if (count == 1) {
            return List.of(batch.retain());
        }
        try (RowBuckets buckets = assign(allocator, batch, keys, count);
                Scope scope = new Scope()) {
            List<Batch> parts = new ArrayList<>(count);
            for (int i = 0; i < count; i++) {
                SelectionVector rows =
                        new SelectionVector(buckets.rows(), buckets.start(i), buckets.size(i));
                parts.add(scope.own(rows.gather(allocator, batch)));
            }
            scope.transfer();
            return parts;
        }
    }

    private static RowBuckets assign(
            BufferAllocator allocator, Batch batch, int[] keys, int count) {
        int rowCount = batch.rowCount();
        try (RawBuffer hashes = RawBuffer.filled(allocator, (long) rowCount * Integer.BYTES, 0)) {
            for (int i = 0; i < keys.length; i++) {
                combine(new ColumnReader(batch.column(keys[i])), i == 0, hashes, rowCount);
            }
            for (int row = 0; row < rowCount; row++) {
                hashes.putInt(row, Integer.remainderUnsigned(hashes.getInt(row), count));
            }
            return RowBuckets.sort(allocator, hashes, rowCount, count);
        }
    }

    private static void combine(ColumnReader key, boolean first, RawBuffer hashes, int rowCount) {
        for (int row = 0; row < rowCount; row++) {
            int hash = hash(key, row);
            if (!first) {
                int before = hashes.getInt(row);
                hash = before ^ (hash + GOLDEN_RATIO + (before << 6) + (before >>> 2));
            }
            hashes.putInt(row, hash);
        }
    }

    private static int hash(ColumnReader key, int row) {
        if (!key.children().isEmpty()) {
            return Murmur3.hash(NestedDigests.of(key, row));
        }
        if (key.isNull(row)) {
            return NULL_HASH;
        }
        int width = key.physicalType().width();
        return width == 0
                ? Murmur3.hash(key.data(), key.start(row), key.length(row))
                : Murmur3.hash(key.data(), (long) row * width, width);
    }
}
