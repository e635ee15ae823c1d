package io.flinkgpu.runtime.batch;

import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/** Reads the values of a {@link HostColumn}, which it borrows and must not outlive. */
@Internal
public final class ColumnReader {
    private final PhysicalType physicalType;
    private final int width;
    private final boolean nullable;
    private final RawBuffer validity;
    private final RawBuffer offsets;
    private final RawBuffer data;
    private final HostColumn column;
    private final List<ColumnReader> children;

    public ColumnReader(Column column) {
        if (!(column instanceof HostColumn host)) {
            throw new IllegalArgumentException(
                    "A " + column.type() + " column is not in host memory; download it first");
        }
        ArrowBuf bits = host.validity();
        this.physicalType = host.physicalType();
        this.width = physicalType.width();
        this.nullable = bits != null;
        this.validity = bits == null ? RawBuffer.empty() : RawBuffer.borrow(bits);
        this.offsets =
                physicalType.hasOffsets() ? RawBuffer.borrow(host.offsets()) : RawBuffer.empty();
        this.column = host;
        this.children = host.children().stream().map(ColumnReader::new).toList();
        this.data = children.isEmpty() ? RawBuffer.borrow(host.data()) : RawBuffer.empty();
    }

    /** A reader for each column of a batch. */
    public static ColumnReader[] of(Batch hostBatch) {
        return hostBatch.columns().stream().map(ColumnReader::new).toArray(ColumnReader[]::new);
    }

    public PhysicalType physicalType() {
        return physicalType;
    }

    public LogicalType type() {
        return column.type();
    }

    public int rowCount() {
        return column.rowCount();
    }

    /** The fields of a row, or the elements of a list. */
    public List<ColumnReader> children() {
        return children;
    }

    public boolean mayHaveNulls() {
        return nullable;
    }

    public boolean isNull(int row) {
        return nullable && !validity.getBit(row);
    }

    /** The validity bits; no bytes unless {@link #mayHaveNulls}. */
    public RawBuffer validity() {
        return validity;
    }

    public RawBuffer data() {
        return data;
    }

    /** The lowest 64 bits of a fixed-width value, extended by its sign. A float gives its bits. */
    public long low(int row) {
        if (width == Long.BYTES) {
            return data.getLong(row);
        }
        if (width == Integer.BYTES) {
            return data.getInt(row);
        }
        if (width > Long.BYTES) {
            return data.getLong(2L * row);
        }
        return width == Byte.BYTES ? data.getByte(row) : data.getShort(row);
    }

    /** The upper half of a fixed-width value, taken as a 128-bit integer. */
    public long high(int row) {
        return width > Long.BYTES ? data.getLong(2L * row + 1) : low(row) >> (Long.SIZE - 1);
    }

    /**
     * Where a string starts in {@link #data}, or a list in its child. The row count gives the end
     * of the last.
     */
    public int start(int row) {
        return offsets.getInt(row);
    }

    /** The bytes of a string, or the elements of a list. */
    public int length(int row) {
        return offsets.getInt(row + 1L) - offsets.getInt(row);
    }
}
