package io.flinkgpu.formats.text.json;

import io.flinkgpu.formats.text.syntax.CellCheck;
import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.formats.text.syntax.TextSearch;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Describes a column of a JSON table, or a field inside a nested one, for the code that checks
 * lines and extracts their values.
 *
 * @param number the columns have the first numbers, in their order, and their parts the next
 * @param name a field's, in UTF-8
 * @param used whether its values are kept. Flink may fail on any, so all are checked.
 * @param children a row's fields, an array's element, or a map's key and value
 */
@SuppressWarnings("ArrayRecordComponent") // Columns are never compared.
@Internal
public record JsonColumn(
        int number,
        byte[] name,
        LogicalType type,
        CellCheck check,
        boolean used,
        List<JsonColumn> children) {
    /** Flink reads a map from an object, so its keys have to be text. */
    static boolean supports(LogicalType type) {
        if (!PhysicalType.isNested(type)) {
            return CellCheck.supports(type);
        }
        List<LogicalType> children = PhysicalType.partTypes(type);
        return children.stream().allMatch(JsonColumn::supports)
                && (!PhysicalType.isMap(type)
                        || children.get(0).is(LogicalTypeFamily.CHARACTER_STRING));
    }

    /**
     * @param usedTypes by name, for the columns that the scan gives
     */
    static List<JsonColumn> of(
            List<RowType.RowField> parsed, Map<String, LogicalType> usedTypes, char timeSeparator) {
        Numbering parts = new Numbering(parsed.size(), timeSeparator);
        List<JsonColumn> columns = new ArrayList<>();
        for (RowType.RowField field : parsed) {
            String name = field.getName();
            columns.add(
                    parts.describe(
                            columns.size(), name, name, field.getType(), usedTypes.get(name)));
        }
        return columns;
    }

    private static final class Numbering {
        private final char timeSeparator;
        private int next;

        Numbering(int first, char timeSeparator) {
            this.next = first;
            this.timeSeparator = timeSeparator;
        }

        JsonColumn describe(
                int number,
                String column,
                String name,
                LogicalType type,
                @Nullable LogicalType used) {
            List<LogicalType> types = PhysicalType.partTypes(type);
            List<JsonColumn> children = new ArrayList<>();
            for (int i = 0; i < types.size(); i++) {
                String field = type instanceof RowType row ? row.getFieldNames().get(i) : "";
                int usedAt = used instanceof RowType row ? row.getFieldIndex(field) : i;
                children.add(
                        describe(
                                next++,
                                column,
                                field,
                                types.get(i),
                                used == null || usedAt < 0
                                        ? null
                                        : PhysicalType.partTypes(used).get(usedAt)));
            }
            return new JsonColumn(
                    number,
                    name.getBytes(StandardCharsets.UTF_8),
                    type,
                    new CellCheck(column, type, timeSeparator),
                    used != null,
                    List.copyOf(children));
        }
    }

    /** The position of the column with the name that the text has here, or -1. */
    static int find(List<JsonColumn> columns, TextBytes text, int from, int to) {
        for (int i = 0; i < columns.size(); i++) {
            if (TextSearch.equal(text, from, to, columns.get(i).name)) {
                return i;
            }
        }
        return -1;
    }

    boolean isNested() {
        return !children.isEmpty();
    }

    /** This column and all its parts. */
    Stream<JsonColumn> tree() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(JsonColumn::tree));
    }
}
