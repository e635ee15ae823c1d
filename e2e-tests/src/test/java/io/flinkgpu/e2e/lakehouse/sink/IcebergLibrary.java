package io.flinkgpu.e2e.lakehouse.sink;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.CollectionUtil;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Files;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.flink.data.FlinkParquetWriters;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;

/** Iceberg's own reader and metadata. */
final class IcebergLibrary implements Library {
    final Table table;
    private final Map<Integer, Record> rows = new HashMap<>();

    IcebergLibrary(Path folder) {
        this.table = new HadoopTables(new Configuration(false)).load(folder.toString());
    }

    @Override
    public List<File> files() throws IOException {
        return plan(Expressions.alwaysTrue()).stream().map(task -> describe(task.file())).toList();
    }

    private File describe(DataFile file) {
        Schema schema = table.schema();
        Map<String, Long> nulls = new TreeMap<>();
        Map<String, String> bounds = new TreeMap<>();
        HexFormat hex = HexFormat.of();
        file.nullValueCounts().forEach((id, count) -> nulls.put(schema.findColumnName(id), count));
        file.lowerBounds()
                .forEach(
                        (id, least) ->
                                bounds.put(
                                        schema.findColumnName(id),
                                        "%s to %s of %s values with %s NaNs"
                                                .formatted(
                                                        hex.formatHex(
                                                                ByteBuffers.toByteArray(least)),
                                                        hex.formatHex(
                                                                ByteBuffers.toByteArray(
                                                                        file.upperBounds()
                                                                                .get(id))),
                                                        file.valueCounts().get(id),
                                                        file.nanValueCounts().get(id))));
        return new File(
                Path.of(file.location().replaceFirst("^file:", "")),
                table.specs().get(file.specId()).partitionToPath(file.partition()),
                file.recordCount(),
                file.fileSizeInBytes(),
                nulls,
                bounds);
    }

    private List<FileScanTask> plan(Expression filter) throws IOException {
        try (CloseableIterable<FileScanTask> tasks =
                table.newScan().includeColumnStats().filter(filter).planFiles()) {
            return CollectionUtil.iterableToList(tasks);
        }
    }

    @Override
    public int snapshots() {
        return CollectionUtil.iterableToList(table.snapshots()).size();
    }

    @Override
    public Found filter(String column, Test test, int id) throws IOException {
        if (rows.isEmpty()) {
            read(Expressions.alwaysTrue(), "*").forEach(row -> rows.put((Integer) row.get(0), row));
        }
        Schema schema = table.schema();
        Object value =
                new InternalRecordWrapper(schema.asStruct())
                        .wrap(rows.get(id))
                        .get(schema.columns().indexOf(schema.findField(column)), Object.class);
        Expression filter =
                switch (test) {
                    case EQUAL -> compare(Expression.Operation.EQ, column, value);
                    case LESS -> compare(Expression.Operation.LT, column, value);
                    case GREATER -> compare(Expression.Operation.GT, column, value);
                    case IS_NULL -> Expressions.isNull(column);
                    case NOT_NULL -> Expressions.notNull(column);
                };
        return new Found(
                read(filter, "id").stream()
                        .map(row -> (Integer) row.getField("id"))
                        .sorted()
                        .toList(),
                plan(filter).size());
    }

    private Expression compare(Expression.Operation operation, String column, Object value) {
        Literal<?> literal =
                table.schema().findType(column).typeId() == Type.TypeID.TIMESTAMP_NANO
                        ? Expressions.nanos((Long) value)
                        : Expressions.lit(value);
        // The library takes NULL for the least value, in those row groups that it reads.
        return Expressions.and(
                Expressions.notNull(column), Expressions.predicate(operation, column, literal));
    }

    private List<Record> read(Expression filter, String column) throws IOException {
        List<Record> found = new ArrayList<>();
        try (CloseableIterable<Record> records =
                IcebergGenerics.read(table).where(filter).select(column).build()) {
            records.forEach(found::add);
        }
        return found;
    }

    @Override
    public void encode(RowType type, List<RowData> values, Path file) throws IOException {
        try (FileAppender<RowData> writer =
                Parquet.write(Files.localOutput(file.toFile()))
                        .forTable(table)
                        .createWriterFunc(schema -> FlinkParquetWriters.buildWriter(type, schema))
                        .build()) {
            writer.addAll(values);
        }
    }
}
