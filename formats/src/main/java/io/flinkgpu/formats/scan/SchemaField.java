package io.flinkgpu.formats.scan;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table or of a file, or a part of a nested one.
 *
 * @param id what identifies it across renames, if anything does
 * @param type {@link #UNKNOWN} where the plugin cannot tell what the values are
 * @param children a row's fields, an array's element, or a map's key and value
 */
@Internal
public record SchemaField(
        String name, @Nullable Integer id, LogicalType type, List<SchemaField> children)
        implements Serializable {
    public static final LogicalType UNKNOWN = new NullType();

    public static SchemaField leaf(String name, @Nullable Integer id, LogicalType type) {
        return new SchemaField(name, id, type, List.of());
    }

    /** Flink's readers take names that differ only in case for one, so such a row is unknown. */
    public static SchemaField row(String name, @Nullable Integer id, List<SchemaField> fields) {
        long names =
                fields.stream()
                        .filter(field -> !field.name.isBlank())
                        .map(field -> field.name.toLowerCase(Locale.ROOT))
                        .distinct()
                        .count();
        return fields.isEmpty() || names < fields.size()
                ? leaf(name, id, UNKNOWN)
                : new SchemaField(name, id, rowType(fields), fields);
    }

    public static SchemaField array(String name, @Nullable Integer id, SchemaField element) {
        return new SchemaField(name, id, new ArrayType(element.type), List.of(element));
    }

    public static SchemaField map(
            String name, @Nullable Integer id, SchemaField key, SchemaField value) {
        return new SchemaField(name, id, new MapType(key.type, value.type), List.of(key, value));
    }

    private static RowType rowType(List<SchemaField> fields) {
        return new RowType(
                fields.stream()
                        .map(field -> new RowType.RowField(field.name, field.type))
                        .toList());
    }

    /** A nested field with other children. It keeps its nullability. */
    public SchemaField withChildren(List<SchemaField> others) {
        LogicalType nested =
                switch (type.getTypeRoot()) {
                    case ARRAY -> new ArrayType(others.get(0).type);
                    case MAP -> new MapType(others.get(0).type, others.get(1).type);
                    default -> rowType(others);
                };
        return new SchemaField(name, id, nested.copy(type.isNullable()), others);
    }

    public SchemaField named(String other) {
        return new SchemaField(other, id, type, children);
    }
}
