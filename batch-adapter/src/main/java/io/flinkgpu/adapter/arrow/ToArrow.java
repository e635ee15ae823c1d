package io.flinkgpu.adapter.arrow;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.batch.row.Int128Values;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.TableRuntimeException;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * Shows host columns as Arrow's vectors. Only booleans, small decimals and timestamps are copied.
 */
@Internal
public final class ToArrow {
    private static final long NANOS_PER_MILLISECOND = 1_000_000;

    private ToArrow() {}

    /**
     * Replaces the root's contents. It keeps its own references.
     *
     * @param root has the schema of {@link ArrowTypes#schema}, and the allocator of the batch
     */
    public static void load(Batch hostBatch, VectorSchemaRoot root) {
        for (int i = 0; i < hostBatch.columnCount(); i++) {
            FieldVector vector = root.getVector(i);
            load((HostColumn) hostBatch.column(i), vector, vector.getName());
        }
        root.setRowCount(hostBatch.rowCount());
    }

    /**
     * @param name the top-level column's
     */
    private static void load(HostColumn column, FieldVector vector, String name) {
        BufferAllocator allocator = vector.getAllocator();
        int rows = column.rowCount();
        ArrowBuf validity = column.validity();
        List<ArrowBuf> buffers =
                new ArrayList<>(List.of(validity == null ? allocator.getEmpty() : validity));
        if (column.physicalType().hasOffsets()) {
            buffers.add(column.offsets());
        }
        try (ArrowBuf converted = converted(column, vector, name)) {
            if (column.children().isEmpty()) {
                buffers.add(converted == null ? column.data() : converted);
            }
            vector.loadFieldBuffers(new ArrowFieldNode(rows, nullCount(column)), buffers);
        }
        if (vector.getField().getType() instanceof ArrowType.Map
                && nullCount(column.children().get(0).children().get(0)) > 0) {
            throw new TableRuntimeException(
                    "The column %s holds a map with a NULL key, which Arrow does not allow. Replace such keys, or leave them out."
                            .formatted(name));
        }
        for (int i = 0; i < column.children().size(); i++) {
            load(column.children().get(i), vector.getChildrenFromFields().get(i), name);
        }
    }

    private static int nullCount(HostColumn column) {
        ArrowBuf validity = column.validity();
        return validity == null ? 0 : BitVectorHelper.getNullCount(validity, column.rowCount());
    }

    /** Null if the layouts agree. */
    private static @Nullable ArrowBuf converted(
            HostColumn column, FieldVector vector, String name) {
        BufferAllocator allocator = vector.getAllocator();
        ArrowType type = vector.getField().getType();
        ColumnReader values = new ColumnReader(column);
        int rows = column.rowCount();
        if (type instanceof ArrowType.Bool) {
            RawBuffer bits = RawBuffer.filled(allocator, (rows + 7L) / Byte.SIZE, 0);
            for (int row = 0; row < rows; row++) {
                if (values.low(row) != 0) {
                    bits.setBit(row);
                }
            }
            return bits.take();
        }
        if (type instanceof ArrowType.Decimal && column.physicalType() == PhysicalType.INT64) {
            RawBuffer wide = RawBuffer.allocate(allocator, 2L * Long.BYTES * rows);
            for (int row = 0; row < rows; row++) {
                wide.putLong(2L * row, values.low(row));
                wide.putLong(2L * row + 1, values.high(row));
            }
            return wide.take();
        }
        if (type instanceof ArrowType.Timestamp timestamp) {
            long unit = ArrowTypes.nanoseconds(timestamp.getUnit());
            try (RawBuffer ticks = RawBuffer.allocate(allocator, (long) Long.BYTES * rows)) {
                for (int row = 0; row < rows; row++) {
                    ticks.putLong(
                            row,
                            values.isNull(row)
                                    ? 0
                                    : ticks(values.low(row), values.high(row), unit, name));
                }
                return ticks.take();
            }
        }
        return null;
    }

    private static long ticks(long low, long high, long unit, String column) {
        if (high == low >> (Long.SIZE - 1)) {
            return Math.floorDiv(low, unit);
        }
        TimestampData timestamp = Int128Values.timestamp(low, high);
        if (unit == 1) {
            throw new TableRuntimeException(
                    "The column %s holds %s, and Arrow's nanoseconds reach only from 1677 to 2262. Give it a precision of 6 or less."
                            .formatted(column, timestamp));
        }
        return timestamp.getMillisecond() * (NANOS_PER_MILLISECOND / unit)
                + timestamp.getNanoOfMillisecond() / unit;
    }
}
