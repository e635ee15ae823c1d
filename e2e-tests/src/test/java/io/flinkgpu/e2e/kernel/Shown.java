package io.flinkgpu.e2e.kernel;

import io.flinkgpu.runtime.batch.PhysicalType;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Flink's internal values as text that tells apart all that Flink does: -0.0 from 0.0, 1.0 from
 * 1.00, one invalid byte from another.
 */
final class Shown {
    private Shown() {}

    static String row(RowData row, List<LogicalType> types) {
        return IntStream.range(0, types.size())
                .mapToObj(
                        i ->
                                value(
                                        RowData.createFieldGetter(types.get(i).copy(true), i)
                                                .getFieldOrNull(row),
                                        types.get(i)))
                .collect(Collectors.joining(", ", "(", ")"));
    }

    static String value(@Nullable Object value, LogicalType type) {
        List<LogicalType> parts = type.getChildren();
        if (value instanceof RowData row) {
            return row(row, parts);
        }
        if (value instanceof ArrayData array) {
            return array(array, parts.get(0));
        }
        if (value instanceof MapData map) {
            List<LogicalType> entry = PhysicalType.childTypes(type).get(0).getChildren();
            return array(map.keyArray(), entry.get(0))
                    + " to "
                    + array(map.valueArray(), entry.get(1));
        }
        if (value instanceof StringData text) {
            String decoded = new String(text.toBytes(), StandardCharsets.UTF_8);
            return decoded.contains("\uFFFD") ? value(text.toBytes(), type) : "'" + decoded + "'";
        }
        return value instanceof byte[] bytes
                ? "x'" + HexFormat.of().formatHex(bytes) + "'"
                : String.valueOf(value);
    }

    private static String array(ArrayData array, LogicalType type) {
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
        return IntStream.range(0, array.size())
                .mapToObj(i -> value(getter.getElementOrNull(array, i), type))
                .collect(Collectors.joining(", ", "[", "]"));
    }
}
