package io.flinkgpu.runtime.batch.row;

import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Serializes the values that engines only carry, such as raw and structured ones (see {@link
 * PhysicalType#isOpaque}). Each is stored as a binary row of Flink's with that one field.
 */
final class OpaqueValues {
    private final RowDataSerializer serializer;
    private final LogicalType type;
    private final GenericRowData holder = new GenericRowData(1);
    private RowData.@Nullable FieldGetter getter;
    private int getterField = -1;

    /** Encodes values of one type, on one thread. */
    OpaqueValues(LogicalType type) {
        this.type = type;
        // A raw type's serializer may have state, and other writers have the same type.
        this.serializer = (RowDataSerializer) new RowDataSerializer(type).duplicate();
    }

    byte[] encode(RowData row, int field) {
        if (getter == null || getterField != field) {
            getter = RowData.createFieldGetter(type, field);
            getterField = field;
        }
        holder.setField(0, getter.getFieldOrNull(row));
        BinaryRowData binary = serializer.toBinaryRow(holder);
        return BinarySegmentUtils.copyToBytes(
                binary.getSegments(), binary.getOffset(), binary.getSizeInBytes());
    }

    /** A row whose only field is the value. It keeps the bytes. */
    static RowData decode(byte[] bytes) {
        BinaryRowData row = new BinaryRowData(1);
        row.pointTo(MemorySegmentFactory.wrap(bytes), 0, bytes.length);
        return row;
    }
}
