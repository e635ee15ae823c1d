package io.flinkgpu.benchmarks.tpcds;

import io.flinkgpu.benchmarks.data.ColumnChunkEncoder;
import io.flinkgpu.benchmarks.data.DataPart;
import io.flinkgpu.benchmarks.data.FlatParquetWriter;
import io.trino.tpcds.Results;
import io.trino.tpcds.Scaling;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** One Parquet file of a TPC-DS table, whose rows come from Trino's generator. */
record TpcdsPart(Table table, double scale, int number, int count) implements DataPart {
    /** The generator does not divide a table that has fewer rows. */
    private static final long DIVISIBLE_ROWS = 1_000_000;

    /** Sales and their returns count in orders, and are slow to generate. */
    private static final long DIVISIBLE_ORDERS = 50_000;

    private static final int FILES = 16;
    private static final int INT_DIGITS = 9;
    private static final int ROWS_IN_AN_ORDER = 11;

    /** The files of all tables, those that take longest first. */
    static List<TpcdsPart> all(double scale) {
        List<TpcdsPart> parts = new ArrayList<>();
        for (Table table : TpcdsTables.ALL) {
            long divisible = hasOrders(table) ? DIVISIBLE_ORDERS : DIVISIBLE_ROWS;
            int count = new Scaling(scale).getRowCount(table) < divisible ? 1 : FILES;
            IntStream.rangeClosed(1, count)
                    .forEach(number -> parts.add(new TpcdsPart(table, scale, number, count)));
        }
        parts.sort(Comparator.comparingLong(part -> -part.expectedRows()));
        return parts;
    }

    @Override
    public String tableName() {
        return table.getName();
    }

    @Override
    public long expectedRows() {
        return new Scaling(scale).getRowCount(table)
                * (table.hasChild() ? ROWS_IN_AN_ORDER : 1)
                / count;
    }

    @Override
    public void write(Path directory, IntConsumer progress) throws IOException {
        Column[] columns = table.getColumns();
        new FlatParquetWriter<List<List<String>>>(
                        new MessageType(
                                tableName(), Arrays.stream(columns).map(TpcdsPart::field).toList()),
                        (column, writer) ->
                                rows ->
                                        write(
                                                rows.get(0).get(columns[column].getPosition()),
                                                columns[column].getType(),
                                                writer))
                .write(file(directory), rows().iterator(), progress);
    }

    Results rows() {
        Session session = Session.getDefaultSession().withScale(scale).withTable(table);
        if (!hasOrders(table)) {
            return Results.constructResults(
                    table, session.withParallelism(count).withChunkNumber(number));
        }
        long orders = session.getScaling().getRowCount(table);
        return Results.constructResults(
                table, orders * (number - 1) / count + 1, orders * number / count, session);
    }

    private static boolean hasOrders(Table table) {
        return table.hasChild() || table.isChild();
    }

    private static void write(@Nullable String text, ColumnType type, ColumnChunkEncoder writer) {
        if (text == null) {
            writer.addNull();
            return;
        }
        switch (type.getBase()) {
            case IDENTIFIER -> writer.add(Long.parseLong(text));
            case INTEGER -> writer.add(Integer.parseInt(text));
            case DATE -> writer.add(LocalDate.parse(text).toEpochDay());
            case DECIMAL ->
                    writer.add(
                            new BigDecimal(text)
                                    .movePointRight(type.getScale().orElseThrow())
                                    .longValueExact());
            case CHAR, VARCHAR, TIME -> writer.add(text);
        }
    }

    /** Flink reads a decimal only from the narrowest integer that holds it. */
    private static boolean fitsInt(ColumnType decimal) {
        return decimal.getPrecision().orElseThrow() <= INT_DIGITS;
    }

    private static Type field(Column column) {
        ColumnType type = column.getType();
        return (switch (type.getBase()) {
                    case IDENTIFIER -> Types.optional(PrimitiveTypeName.INT64);
                    case INTEGER -> Types.optional(PrimitiveTypeName.INT32);
                    case DATE ->
                            Types.optional(PrimitiveTypeName.INT32)
                                    .as(LogicalTypeAnnotation.dateType());
                    case DECIMAL ->
                            Types.optional(
                                            fitsInt(type)
                                                    ? PrimitiveTypeName.INT32
                                                    : PrimitiveTypeName.INT64)
                                    .as(
                                            LogicalTypeAnnotation.decimalType(
                                                    type.getScale().orElseThrow(),
                                                    type.getPrecision().orElseThrow()));
                    case CHAR, VARCHAR, TIME ->
                            Types.optional(PrimitiveTypeName.BINARY)
                                    .as(LogicalTypeAnnotation.stringType());
                })
                .named(column.getName());
    }
}
