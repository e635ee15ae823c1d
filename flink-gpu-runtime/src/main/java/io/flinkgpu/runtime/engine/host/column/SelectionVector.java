package io.flinkgpu.runtime.engine.host.column;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.ColumnTooLongException;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * A list of row numbers, with which to gather rows from host columns. They are {@code count}
 * integers of a borrowed buffer, from {@code first} on.
 */
@Internal
public record SelectionVector(RawBuffer rows, int first, int count) {
    public Batch gather(BufferAllocator allocator, Batch batch) {
        return Batch.build(
                batch.columnCount(),
                count,
                i -> gather(allocator, batch.column(i), batch.column(i).type()));
    }

    /** The result has the given type, which is stored as the column's own is. */
    public Column gather(BufferAllocator allocator, Column column, LogicalType type) {
        return gather(allocator, new ColumnReader(column), type);
    }

    private Column gather(BufferAllocator allocator, ColumnReader source, LogicalType type) {
        try (ColumnBuilder target = new ColumnBuilder(allocator, type, count)) {
            switch (source.physicalType()) {
                case INT8 -> gatherBytes(source.data(), target.allocateValues());
                case INT16 -> gatherShorts(source.data(), target.allocateValues());
                case INT32, FLOAT32 -> gatherInts(source.data(), target.allocateValues());
                case INT64, FLOAT64 -> gatherLongs(source.data(), target.allocateValues());
                case INT128 -> gatherWide(source.data(), target.allocateValues());
                case BYTES -> gatherStrings(source, target);
                case LIST -> gatherLists(allocator, source, target);
                case STRUCT ->
                        source.children()
                                .forEach(
                                        field ->
                                                target.addChild(
                                                        gather(allocator, field, field.type())));
            }
            if (source.mayHaveNulls()) {
                gatherNulls(source, target);
            }
            return target.build();
        }
    }

    private int row(int index) {
        return rows.getInt(first + index);
    }

    private void gatherNulls(ColumnReader source, ColumnBuilder target) {
        for (int i = 0; i < count; i++) {
            if (source.isNull(row(i))) {
                target.setNull(i);
            }
        }
    }

    private void gatherBytes(RawBuffer source, RawBuffer target) {
        for (int i = 0; i < count; i++) {
            target.putByte(i, source.getByte(row(i)));
        }
    }

    private void gatherShorts(RawBuffer source, RawBuffer target) {
        for (int i = 0; i < count; i++) {
            target.putShort(i, source.getShort(row(i)));
        }
    }

    private void gatherInts(RawBuffer source, RawBuffer target) {
        for (int i = 0; i < count; i++) {
            target.putInt(i, source.getInt(row(i)));
        }
    }

    private void gatherLongs(RawBuffer source, RawBuffer target) {
        for (int i = 0; i < count; i++) {
            target.putLong(i, source.getLong(row(i)));
        }
    }

    private void gatherWide(RawBuffer source, RawBuffer target) {
        for (int i = 0; i < count; i++) {
            long from = 2L * row(i);
            target.putLong(2L * i, source.getLong(from));
            target.putLong(2L * i + 1, source.getLong(from + 1));
        }
    }

    /** Gives the length of all the strings or lists together. */
    private long gatherOffsets(ColumnReader source, RawBuffer offsets) {
        long total = 0;
        for (int i = 0; i < count; i++) {
            total += source.length(row(i));
            offsets.putInt(i + 1L, (int) total);
        }
        return total;
    }

    private void gatherLists(BufferAllocator allocator, ColumnReader source, ColumnBuilder target) {
        int total =
                ColumnTooLongException.checkRows(gatherOffsets(source, target.allocateOffsets()));
        try (RawBuffer chosen = RawBuffer.allocate(allocator, (long) total * Integer.BYTES)) {
            int written = 0;
            for (int i = 0; i < count; i++) {
                for (int element = source.start(row(i)), end = source.start(row(i) + 1);
                        element < end;
                        element++) {
                    chosen.putInt(written++, element);
                }
            }
            ColumnReader elements = source.children().get(0);
            target.addChild(
                    new SelectionVector(chosen, 0, total)
                            .gather(allocator, elements, elements.type()));
        }
    }

    private void gatherStrings(ColumnReader source, ColumnBuilder target) {
        RawBuffer offsets = target.allocateOffsets();
        RawBuffer bytes = target.allocateStrings(gatherOffsets(source, offsets));
        for (int i = 0; i < count; i++) {
            int start = offsets.getInt(i);
            bytes.copyFrom(
                    source.data(), source.start(row(i)), start, offsets.getInt(i + 1L) - start);
        }
    }
}
