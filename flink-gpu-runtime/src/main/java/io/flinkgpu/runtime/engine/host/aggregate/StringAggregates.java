package io.flinkgpu.runtime.engine.host.aggregate;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Computes LISTAGG on the CPU. It first measures each group's joined string, and then copies the
 * parts.
 */
final class StringAggregates {
    private StringAggregates() {}

    static Column reduce(
            BufferAllocator allocator, GroupIds groups, Batch batch, Reduction reduction) {
        ColumnReader separators = new ColumnReader(batch.column(reduction.column() - 1));
        ColumnReader values = new ColumnReader(batch.column(reduction.column()));
        // Each group's bytes so far, or -1 before its first value.
        try (RawBuffer lengths =
                        RawBuffer.filled(allocator, (long) groups.count() * Long.BYTES, -1);
                ColumnBuilder result =
                        new ColumnBuilder(allocator, reduction.resultType(), groups.count())) {
            for (int row = 0; row < groups.rowCount(); row++) {
                if (!values.isNull(row)) {
                    long before = lengths.getLong(groups.of(row));
                    lengths.putLong(
                            groups.of(row),
                            (before < 0 ? 0 : before + separators.length(row))
                                    + values.length(row));
                }
            }
            RawBuffer offsets = result.allocateOffsets();
            long total = 0;
            for (int group = 0; group < groups.count(); group++) {
                if (lengths.getLong(group) < 0) {
                    result.setNull(group);
                } else {
                    total += lengths.getLong(group);
                }
                offsets.putInt(group + 1L, (int) total);
            }
            RawBuffer bytes = result.allocateStrings(total);
            lengths.fill(0, lengths.size(), -1);
            for (int row = 0; row < groups.rowCount(); row++) {
                if (!values.isNull(row)) {
                    int group = groups.of(row);
                    long start = offsets.getInt(group);
                    long end =
                            lengths.getLong(group) < 0
                                    ? start
                                    : append(
                                            bytes, start + lengths.getLong(group), separators, row);
                    lengths.putLong(group, append(bytes, end, values, row) - start);
                }
            }
            return result.build();
        }
    }

    private static long append(RawBuffer bytes, long end, ColumnReader strings, int row) {
        bytes.copyFrom(strings.data(), strings.start(row), end, strings.length(row));
        return end + strings.length(row);
    }
}
