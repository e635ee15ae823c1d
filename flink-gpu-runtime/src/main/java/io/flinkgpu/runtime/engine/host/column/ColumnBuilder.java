package io.flinkgpu.runtime.engine.host.column;

import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnTooLongException;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Builds a host column of known length. It owns the buffers until {@link #build} hands them to the
 * column.
 */
@Internal
public final class ColumnBuilder implements AutoCloseable {
    /** The type of a column of row numbers. */
    public static final LogicalType ROW_NUMBER = new IntType();

    private final BufferAllocator allocator;
    private final LogicalType type;
    private final int rowCount;
    private RawBuffer validity = RawBuffer.empty();
    private RawBuffer offsets = RawBuffer.empty();
    private RawBuffer data = RawBuffer.empty();
    private final List<HostColumn> children = new ArrayList<>();

    public ColumnBuilder(BufferAllocator allocator, LogicalType type, int rowCount) {
        this.allocator = allocator;
        this.type = type;
        this.rowCount = rowCount;
    }

    /** Allocates the values of a fixed-width column. */
    public RawBuffer allocateValues() {
        data = RawBuffer.allocate(allocator, (long) rowCount * PhysicalType.of(type).width());
        return data;
    }

    /** Allocates the offsets of a string or list column, and sets the first. */
    public RawBuffer allocateOffsets() {
        offsets = RawBuffer.allocate(allocator, (rowCount + 1L) * Integer.BYTES);
        offsets.putInt(0, 0);
        return offsets;
    }

    /** Allocates the bytes of a string column. */
    public RawBuffer allocateStrings(long bytes) {
        data = RawBuffer.allocate(allocator, ColumnTooLongException.checkBytes(bytes));
        return data;
    }

    /** Takes over the next field of a row, or the elements of a list. */
    public void addChild(Column child) {
        children.add((HostColumn) child);
    }

    /** A column without NULLs gets no validity bits. */
    public void setNull(int row) {
        if (validity.size() == 0) {
            validity = RawBuffer.filled(allocator, (rowCount + 7L) / 8, -1);
        }
        validity.clearBit(row);
    }

    public HostColumn build() {
        ArrowBuf bits = validity.takeIfOwned();
        HostColumn column =
                switch (PhysicalType.of(type)) {
                    case LIST ->
                            HostColumn.list(type, rowCount, bits, offsets.take(), children.get(0));
                    case STRUCT -> HostColumn.struct(type, rowCount, bits, children);
                    default ->
                            new HostColumn(
                                    type, rowCount, bits, offsets.takeIfOwned(), data.take());
                };
        children.clear();
        return column;
    }

    @Override
    public void close() {
        validity.close();
        offsets.close();
        data.close();
        children.forEach(HostColumn::close);
        children.clear();
    }
}
