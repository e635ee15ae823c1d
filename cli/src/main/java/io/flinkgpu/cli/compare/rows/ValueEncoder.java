package io.flinkgpu.cli.compare.rows;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Writes a value so that two values get the same bytes if and only if they are equal. Flink's own
 * bytes of a row do not serve, since they have padding, several NaNs and a map's entries in any
 * order.
 */
interface ValueEncoder {
    void write(@Nullable Object value, DataOutputSerializer out) throws IOException;

    static ValueEncoder of(LogicalType type) {
        NonNull encoder =
                switch (type.getTypeRoot()) {
                    case ROW, STRUCTURED_TYPE -> row(LogicalTypeChecks.getFieldTypes(type));
                    case ARRAY -> array(type.getChildren().get(0));
                    case MAP -> map(type.getChildren().get(0), type.getChildren().get(1));
                    case MULTISET -> map(type.getChildren().get(0), new IntType());
                    default -> {
                        TypeSerializer<Object> serializer = InternalSerializers.create(type);
                        yield serializer::serialize;
                    }
                };
        return (value, out) -> {
            out.writeBoolean(value != null);
            if (value != null) {
                encoder.write(value, out);
            }
        };
    }

    /** Writes a value that is not NULL. */
    interface NonNull {
        void write(Object value, DataOutputSerializer out) throws IOException;
    }

    /** Writes one element of an array. */
    interface Element {
        void write(ArrayData array, int index, DataOutputSerializer out) throws IOException;
    }

    private static NonNull row(List<LogicalType> fields) {
        List<ValueEncoder> encoders = fields.stream().map(ValueEncoder::of).toList();
        List<RowData.FieldGetter> getters = new ArrayList<>();
        for (LogicalType field : fields) {
            getters.add(RowData.createFieldGetter(field.copy(true), getters.size()));
        }
        return (row, out) -> {
            for (int i = 0; i < encoders.size(); i++) {
                encoders.get(i).write(getters.get(i).getFieldOrNull((RowData) row), out);
            }
        };
    }

    private static NonNull array(LogicalType elementType) {
        Element element = element(elementType);
        return (value, out) -> {
            ArrayData array = (ArrayData) value;
            out.writeInt(array.size());
            for (int i = 0; i < array.size(); i++) {
                element.write(array, i, out);
            }
        };
    }

    private static NonNull map(LogicalType keyType, LogicalType valueType) {
        Element key = element(keyType);
        Element entryValue = element(valueType);
        DataOutputSerializer entry = new DataOutputSerializer(Byte.MAX_VALUE);
        return (value, out) -> {
            MapData map = (MapData) value;
            byte[][] entries = new byte[map.size()][];
            for (int i = 0; i < entries.length; i++) {
                entry.clear();
                key.write(map.keyArray(), i, entry);
                entryValue.write(map.valueArray(), i, entry);
                entries[i] = entry.getCopyOfBuffer();
            }
            Arrays.sort(entries, Arrays::compareUnsigned);
            out.writeInt(entries.length);
            for (byte[] bytes : entries) {
                out.write(bytes);
            }
        };
    }

    private static Element element(LogicalType type) {
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
        ValueEncoder encoder = of(type);
        return (array, index, out) -> encoder.write(getter.getElementOrNull(array, index), out);
    }
}
