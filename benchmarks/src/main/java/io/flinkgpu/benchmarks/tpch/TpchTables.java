package io.flinkgpu.benchmarks.tpch;

import io.flinkgpu.benchmarks.data.DataSet;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchTable;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;

/** The names and Flink DDL of the eight TPC-H tables. Each table is a folder of Parquet files. */
@Internal
public final class TpchTables {
    private TpchTables() {}

    /** The names of the tables. */
    public static List<String> names() {
        return TpchTable.getTables().stream().map(TpchTable::getTableName).toList();
    }

    /** One Flink CREATE TABLE statement for each table under the directory. */
    public static List<String> ddl(Path directory) {
        return TpchTable.getTables().stream().map(table -> ddl(table, directory)).toList();
    }

    private static String ddl(TpchTable<?> table, Path directory) {
        String columns =
                table.getColumns().stream()
                        .map(column -> column.getColumnName() + " " + sqlType(column))
                        .collect(Collectors.joining(", "));
        return DataSet.ddl(table.getTableName(), columns, directory);
    }

    private static String sqlType(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> "BIGINT";
            case INTEGER -> "INT";
            case DATE -> "DATE";
            case DOUBLE -> "DECIMAL(15, 2)";
            case VARCHAR -> "STRING";
        };
    }
}
