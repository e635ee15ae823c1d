package io.flinkgpu.runtime.engine.host.column;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.ColumnTooLongException;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Slices and concatenates host columns, by copying runs of neighbouring rows. */
@Internal
public final class RangeCopies {
    private RangeCopies() {}

    private record Range(ColumnReader column, int from, int to) {
        long stringBytes() {
            return column.start(to) - column.start(from);
        }

        /** What these rows have in one child of a nested column. */
        Range child(int index) {
            ColumnReader child = column.children().get(index);
            return column.physicalType() == PhysicalType.LIST
                    ? new Range(child, column.start(from), column.start(to))
                    : new Range(child, from, to);
        }
    }

    public static Column slice(BufferAllocator allocator, Column column, int from, int to) {
        List<Range> range = List.of(new Range(new ColumnReader(column), from, to));
        return copy(allocator, column.type(), range, to - from);
    }

    public static Batch concatenate(BufferAllocator allocator, List<Batch> batches) {
        checkArgument(!batches.isEmpty(), "There is no batch to concatenate");
        Batch first = batches.get(0);
        int rowCount =
                ColumnTooLongException.checkRows(batches.stream().mapToLong(Batch::rowCount).sum());
        return Batch.build(
                first.columnCount(),
                rowCount,
                i -> copy(allocator, first.column(i).type(), whole(batches, i), rowCount));
    }

    private static List<Range> whole(List<Batch> batches, int column) {
        return batches.stream()
                .map(
                        batch ->
                                new Range(
                                        new ColumnReader(batch.column(column)),
                                        0,
                                        batch.rowCount()))
                .toList();
    }

    private static Column copy(
            BufferAllocator allocator, LogicalType type, List<Range> ranges, int rowCount) {
        PhysicalType physical = PhysicalType.of(type);
        for (Range range : ranges) {
            PhysicalType found = range.column().physicalType();
            checkArgument(found == physical, "Cannot append %s values to %s", found, type);
        }
        try (ColumnBuilder target = new ColumnBuilder(allocator, type, rowCount)) {
            if (physical.hasOffsets()) {
                copyOffsets(ranges, target.allocateOffsets());
            }
            switch (physical) {
                case BYTES -> copyStrings(ranges, target);
                case LIST, STRUCT ->
                        copyChildren(allocator, PhysicalType.childTypes(type), ranges, target);
                default -> copyValues(ranges, physical.width(), target.allocateValues());
            }
            copyNulls(ranges, target);
            return target.build();
        }
    }

    private static void copyValues(List<Range> ranges, long width, RawBuffer target) {
        long position = 0;
        for (Range range : ranges) {
            long bytes = (range.to() - range.from()) * width;
            target.copyFrom(range.column().data(), range.from() * width, position, bytes);
            position += bytes;
        }
    }

    private static void copyStrings(List<Range> ranges, ColumnBuilder target) {
        RawBuffer bytes =
                target.allocateStrings(ranges.stream().mapToLong(Range::stringBytes).sum());
        long position = 0;
        for (Range range : ranges) {
            ColumnReader source = range.column();
            bytes.copyFrom(
                    source.data(), source.start(range.from()), position, range.stringBytes());
            position += range.stringBytes();
        }
    }

    private static void copyChildren(
            BufferAllocator allocator,
            List<LogicalType> types,
            List<Range> ranges,
            ColumnBuilder target) {
        for (int i = 0; i < types.size(); i++) {
            int index = i;
            List<Range> parts = ranges.stream().map(range -> range.child(index)).toList();
            long rows = parts.stream().mapToLong(part -> part.to() - part.from()).sum();
            target.addChild(
                    copy(allocator, types.get(i), parts, ColumnTooLongException.checkRows(rows)));
        }
    }

    private static void copyOffsets(List<Range> ranges, RawBuffer offsets) {
        long written = 0;
        for (Range range : ranges) {
            ColumnReader source = range.column();
            int shift = offsets.getInt(written) - source.start(range.from());
            for (int row = range.from(); row < range.to(); row++) {
                offsets.putInt(++written, source.start(row + 1) + shift);
            }
        }
    }

    private static void copyNulls(List<Range> ranges, ColumnBuilder target) {
        int written = 0;
        for (Range range : ranges) {
            if (range.column().mayHaveNulls()) {
                for (int row = range.from(); row < range.to(); row++) {
                    if (range.column().isNull(row)) {
                        target.setNull(written + row - range.from());
                    }
                }
            }
            written += range.to() - range.from();
        }
    }
}
