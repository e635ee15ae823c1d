package io.flinkgpu.benchmarks.tpch;

import io.flinkgpu.benchmarks.data.ColumnChunkEncoder;
import io.flinkgpu.benchmarks.data.DataPart;
import io.flinkgpu.benchmarks.data.FlatParquetWriter;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/** One Parquet file of a TPC-H table, whose rows come from Trino's generator. */
record TpchPart<E extends TpchEntity>(TpchTable<E> table, double scale, int number, int count)
        implements DataPart {

    /** The files of all tables, those that take longest first. */
    static List<TpchPart<?>> all(double scale) {
        List<TpchPart<?>> parts = new ArrayList<>();
        for (TpchTable<?> table : TpchTable.getTables()) {
            int count = fileCount(table, scale);
            for (int number = 1; number <= count; number++) {
                parts.add(new TpchPart<>(table, scale, number, count));
            }
        }
        parts.sort(Comparator.comparingLong(part -> -part.expectedRows()));
        return parts;
    }

    private static int fileCount(TpchTable<?> table, double scale) {
        if (table == TpchTable.NATION || table == TpchTable.REGION) {
            return 1;
        }
        if (scale < 1) {
            return table == TpchTable.LINE_ITEM ? 2 : 1;
        }
        return table == TpchTable.LINE_ITEM && scale > 30 ? 96 : 16;
    }

    @Override
    public long expectedRows() {
        double tableRows =
                switch (table.getTableName()) {
                    case "lineitem" -> 6_000_000 * scale;
                    case "orders" -> 1_500_000 * scale;
                    case "partsupp" -> 800_000 * scale;
                    case "part" -> 200_000 * scale;
                    case "customer" -> 150_000 * scale;
                    case "supplier" -> 10_000 * scale;
                    case "nation" -> 25;
                    default -> 5;
                };
        return Math.round(tableRows / count);
    }

    @Override
    public String tableName() {
        return table.getTableName();
    }

    @Override
    public void write(Path directory, IntConsumer progress) throws IOException {
        MessageType schema =
                new MessageType(
                        tableName(), table.getColumns().stream().map(TpchPart::field).toList());
        new FlatParquetWriter<E>(
                        schema,
                        (column, writer) -> fieldWriter(table.getColumns().get(column), writer))
                .write(
                        file(directory),
                        table.createGenerator(scale, number, count).iterator(),
                        progress);
    }

    private Consumer<E> fieldWriter(TpchColumn<E> column, ColumnChunkEncoder writer) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> row -> writer.add(column.getIdentifier(row));
            case INTEGER -> row -> writer.add(column.getInteger(row));
            case DATE -> row -> writer.add(column.getDate(row));
            case DOUBLE -> row -> writer.add(Math.round(column.getDouble(row) * 100));
            case VARCHAR -> row -> writer.add(column.getString(row));
        };
    }

    private static Type field(TpchColumn<?> column) {
        Types.PrimitiveBuilder<PrimitiveType> type =
                switch (column.getType().getBase()) {
                    case IDENTIFIER -> Types.optional(PrimitiveTypeName.INT64);
                    case INTEGER -> Types.optional(PrimitiveTypeName.INT32);
                    case DATE ->
                            Types.optional(PrimitiveTypeName.INT32)
                                    .as(LogicalTypeAnnotation.dateType());
                    case DOUBLE ->
                            Types.optional(PrimitiveTypeName.INT64)
                                    .as(LogicalTypeAnnotation.decimalType(2, 15));
                    case VARCHAR ->
                            Types.optional(PrimitiveTypeName.BINARY)
                                    .as(LogicalTypeAnnotation.stringType());
                };
        return type.named(column.getColumnName());
    }
}
