package io.flinkgpu.runtime.batch.row;

import io.flinkgpu.compat.Reflection;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryArrayData;
import org.apache.flink.table.data.binary.BinaryMapData;
import org.apache.flink.table.data.writer.BinaryArrayWriter;
import org.apache.flink.table.data.writer.BinaryWriter;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads Flink's rows, arrays and maps out of a nested column. It borrows the column, and is for one
 * thread. The values have Flink's binary form: it keeps the order and the duplicates of a map's
 * keys, and all of Flink's code accepts it. That form cuts a timestamp of milliseconds, so a row or
 * an array that has one is made of objects, as Flink's readers give it.
 */
@Internal
public final class NestedValueReader {
    private final ColumnReader column;
    private final BatchRow children;
    private final List<LogicalType> types;
    private final RowData.FieldGetter[] getters;
    private final TypeSerializer<?>[] serializers;
    private final RowDataSerializer rows;
    private final boolean asObjects;

    private NestedValueReader(ColumnReader column) {
        this.column = column;
        boolean map = PhysicalType.isMap(column.type());
        List<ColumnReader> parts = map ? column.children().get(0).children() : column.children();
        this.children = new BatchRow(parts);
        // Any column may hold NULLs, whatever its type declares.
        this.types = parts.stream().map(part -> part.type().copy(true)).toList();
        this.getters =
                IntStream.range(0, types.size())
                        .mapToObj(i -> RowData.createFieldGetter(types.get(i), i))
                        .toArray(RowData.FieldGetter[]::new);
        // A raw type's serializer may have state, and other readers have the same type.
        this.serializers =
                types.stream()
                        .map(type -> InternalSerializers.create(type).duplicate())
                        .toArray(TypeSerializer<?>[]::new);
        this.rows = new RowDataSerializer(types.toArray(LogicalType[]::new), serializers);
        this.asObjects =
                !map
                        && LogicalTypeChecks.hasNested(
                                column.type(),
                                type ->
                                        type.is(LogicalTypeFamily.TIMESTAMP)
                                                && TimestampData.isCompact(
                                                        LogicalTypeChecks.getPrecision(type)));
    }

    /** A reader for each nested column, and null for each other. */
    public static @Nullable NestedValueReader[] of(ColumnReader[] columns) {
        @Nullable NestedValueReader[] readers = new NestedValueReader[columns.length];
        for (int i = 0; i < columns.length; i++) {
            readers[i] = columns[i].children().isEmpty() ? null : new NestedValueReader(columns[i]);
        }
        return readers;
    }

    /** The {@code RowData}, {@code ArrayData} or {@code MapData} of a row. */
    public Object get(int row) {
        if (column.physicalType() == PhysicalType.STRUCT) {
            children.moveTo(row);
            return asObjects ? rows.copy(children) : rows.toBinaryRow(children).copy();
        }
        if (asObjects) {
            return objects(row);
        }
        return types.size() == 1
                ? array(row, 0)
                : BinaryMapData.valueOf(array(row, 0), array(row, 1));
    }

    @SuppressWarnings("unchecked") // The serializer is that of the elements.
    private GenericArrayData objects(int row) {
        TypeSerializer<Object> serializer = (TypeSerializer<Object>) serializers[0];
        // Flink's converters cast the array to that of the elements' class.
        @Nullable Object[] elements =
                Reflection.newArray(
                        LogicalTypeUtils.toInternalConversionClass(types.get(0)),
                        column.length(row));
        for (int i = 0; i < elements.length; i++) {
            children.moveTo(column.start(row) + i);
            Object value = getters[0].getFieldOrNull(children);
            elements[i] = value == null ? null : serializer.copy(value);
        }
        return new GenericArrayData(elements);
    }

    private BinaryArrayData array(int row, int field) {
        LogicalType type = types.get(field);
        int start = column.start(row);
        int count = column.length(row);
        BinaryArrayData array = new BinaryArrayData();
        BinaryArrayWriter writer =
                new BinaryArrayWriter(
                        array, count, BinaryArrayData.calculateFixLengthPartSize(type));
        for (int i = 0; i < count; i++) {
            children.moveTo(start + i);
            Object value = getters[field].getFieldOrNull(children);
            if (value == null) {
                writer.setNullAt(i, type);
            } else {
                BinaryWriter.write(writer, i, value, type, serializers[field]);
            }
        }
        writer.complete();
        return array;
    }
}
