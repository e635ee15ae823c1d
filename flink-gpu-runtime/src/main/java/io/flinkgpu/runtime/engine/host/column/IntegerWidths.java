package io.flinkgpu.runtime.engine.host.column;

import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.NarrowIntegers;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Copies a host column of integers into one of another width. */
@Internal
public final class IntegerWidths {
    private IntegerWidths() {}

    public static Column narrow(BufferAllocator allocator, Column column) {
        LogicalType type =
                NarrowIntegers.typeFor(
                                column.type(),
                                () -> values(column).min().orElse(0),
                                () -> values(column).max().orElse(0))
                        .orElse(column.type());
        return convert(allocator, column, type);
    }

    private static LongStream values(Column column) {
        ColumnReader reader = new ColumnReader(column);
        return IntStream.range(0, reader.rowCount())
                .filter(row -> !reader.isNull(row))
                .mapToLong(reader::low);
    }

    /** The values have to fit the type. */
    public static Column convert(BufferAllocator allocator, Column column, LogicalType type) {
        if (PhysicalType.of(type) == PhysicalType.of(column.type())) {
            return column.retain();
        }
        ColumnReader reader = new ColumnReader(column);
        int width = PhysicalType.of(type).width();
        try (ColumnBuilder result = new ColumnBuilder(allocator, type, column.rowCount())) {
            RawBuffer values = result.allocateValues();
            for (int row = 0; row < column.rowCount(); row++) {
                values.putWord((long) row * width, width, reader.low(row));
                if (reader.isNull(row)) {
                    result.setNull(row);
                }
            }
            return result.build();
        }
    }
}
