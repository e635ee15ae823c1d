package io.flinkgpu.formats.text.json;

import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.formats.text.syntax.TextFormat;
import io.flinkgpu.formats.text.syntax.TextSearch;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Text as the checks take it. */
public final class Texts {
    private Texts() {}

    public static TextBytes padded(String lines) {
        return padded(lines.getBytes(StandardCharsets.UTF_8));
    }

    public static TextBytes padded(byte[] bytes) {
        return new TextBytes(
                ByteBuffer.allocateDirect(bytes.length + TextSearch.PADDING).put(0, bytes));
    }

    /** A check with the default options, for a scan of all columns. */
    static JsonCheck jsonCheck(RowType type) {
        Map<String, LogicalType> used =
                type.getFields().stream()
                        .collect(
                                Collectors.toMap(
                                        RowType.RowField::getName, RowType.RowField::getType));
        return new JsonCheck(
                (TextFormat.Json) TextFormat.of("json", Map.of()),
                JsonColumn.of(type.getFields(), used, ' '));
    }
}
