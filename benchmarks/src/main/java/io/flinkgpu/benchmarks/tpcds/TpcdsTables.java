package io.flinkgpu.benchmarks.tpcds;

import io.trino.tpcds.Table;
import io.trino.tpcds.column.ColumnType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The names and column definitions of the 24 TPC-DS tables. Each table is a folder of Parquet
 * files.
 */
final class TpcdsTables {
    static final List<Table> ALL =
            Table.getBaseTables().stream().filter(table -> table != Table.DBGEN_VERSION).toList();

    private TpcdsTables() {}

    /** The columns, as a CREATE TABLE statement lists them. */
    static String columns(Table table) {
        return Arrays.stream(table.getColumns())
                .map(column -> column.getName() + " " + sqlType(column.getType()))
                .collect(Collectors.joining(", "));
    }

    private static String sqlType(ColumnType type) {
        return switch (type.getBase()) {
            case IDENTIFIER -> "BIGINT";
            case INTEGER -> "INT";
            case DATE -> "DATE";
            case DECIMAL ->
                    "DECIMAL(%d, %d)"
                            .formatted(
                                    type.getPrecision().orElseThrow(),
                                    type.getScale().orElseThrow());
            case CHAR, VARCHAR, TIME -> "STRING";
        };
    }
}
