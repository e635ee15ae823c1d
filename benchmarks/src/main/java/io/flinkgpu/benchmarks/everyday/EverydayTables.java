package io.flinkgpu.benchmarks.everyday;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.benchmarks.data.DataSet;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Reads the definitions of the everyday benchmark's tables from the resource tables.sql. */
final class EverydayTables {
    private static final SqlFile TABLES = SqlFile.read("tables.sql", "table");
    private static final Pattern COLUMNS =
            Pattern.compile("(?s)\\((.*?)\\)\\s+(?:PARTITIONED BY \\((\\w+)\\)|WITH)");

    private EverydayTables() {}

    /** Declares the tables under the directory to Flink, and the function mask. */
    static List<String> ddl(Path directory) {
        return Stream.concat(
                        TABLES.sections().values().stream()
                                .map(table -> table.replace("${DIR}", DataSet.escaped(directory))),
                        Stream.of(
                                "CREATE TEMPORARY SYSTEM FUNCTION mask AS '%s'"
                                        .formatted(Mask.class.getName())))
                .toList();
    }

    /** The columns in a table's files, which lack the one that names their folders. */
    static RowType storedColumns(String table) {
        Matcher columns = COLUMNS.matcher(TABLES.section(table));
        checkState(columns.find(), "tables.sql lists no columns for %s", table);
        RowType all =
                (RowType)
                        LogicalTypeParser.parse(
                                "ROW<" + columns.group(1) + ">",
                                EverydayTables.class.getClassLoader());
        return new RowType(
                all.getFields().stream()
                        .filter(field -> !field.getName().equals(columns.group(2)))
                        .toList());
    }
}
