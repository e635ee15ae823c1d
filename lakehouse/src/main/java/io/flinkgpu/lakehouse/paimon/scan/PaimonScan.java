package io.flinkgpu.lakehouse.paimon.scan;

import io.flinkgpu.formats.scan.SchemaField;
import io.flinkgpu.lakehouse.scan.ConnectorScan;
import io.flinkgpu.lakehouse.scan.ConnectorSplit;
import io.flinkgpu.lakehouse.scan.ProjectedField;
import io.flinkgpu.runtime.batch.Scope;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.InstantiationUtil;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.flink.FlinkRowData;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.flink.NestedProjectedRowData;
import org.apache.paimon.flink.Projection;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.reader.RecordReaderIterator;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A scan of a Paimon table. It plans and reads with the builder that Paimon's source would have.
 */
final class PaimonScan implements ConnectorScan {
    private static final long serialVersionUID = 1L;

    private final FileStoreTable table;
    private final ReadBuilder read;
    private final int[][] projection;
    private final boolean filtersRows;
    private final boolean filtersByJulianTime;

    /** The versions of the table's schema that files have named. */
    private final Map<Long, TableSchema> schemas = new ConcurrentHashMap<>();

    PaimonScan(
            FileStoreTable table,
            ReadBuilder read,
            int[][] projection,
            boolean filtersRows,
            boolean filtersByJulianTime) {
        this.table = table;
        this.read = read;
        this.projection = projection;
        this.filtersRows = filtersRows;
        this.filtersByJulianTime = filtersByJulianTime;
    }

    /** Whether the filter has a date or timestamp from before 1583, when calendars differed. */
    boolean filtersByJulianTime() {
        return filtersByJulianTime;
    }

    FileStoreTable table() {
        return table;
    }

    TableSchema schemaOf(DataFileMeta file) {
        return file.schemaId() == table.schema().id()
                ? table.schema()
                : schemas.computeIfAbsent(file.schemaId(), table.schemaManager()::schema);
    }

    @Override
    public Path location() {
        return new Path(table.location().toUri());
    }

    @Override
    public List<ProjectedField> fields() {
        return Arrays.stream(projection)
                .map(
                        path ->
                                new ProjectedField(
                                        describe(table.rowType().getFields().get(path[0])),
                                        Arrays.stream(path).skip(1).boxed().toList()))
                .toList();
    }

    static SchemaField describe(DataField field) {
        return describe(field.name(), field.id(), field.type());
    }

    /** Paimon gives ids only to the fields of rows. */
    private static SchemaField describe(String name, @Nullable Integer id, DataType type) {
        if (type instanceof RowType row) {
            return SchemaField.row(
                    name, id, row.getFields().stream().map(PaimonScan::describe).toList());
        }
        if (type instanceof ArrayType array) {
            return SchemaField.array(name, id, describe("element", null, array.getElementType()));
        }
        if (type instanceof MapType map) {
            return SchemaField.map(
                    name,
                    id,
                    describe("key", null, map.getKeyType()),
                    describe("value", null, map.getValueType()));
        }
        boolean scalar =
                type.isAnyOf(DataTypeRoot.BOOLEAN, DataTypeRoot.BINARY, DataTypeRoot.VARBINARY)
                        || type.isAnyOf(
                                DataTypeFamily.NUMERIC,
                                DataTypeFamily.DATETIME,
                                DataTypeFamily.CHARACTER_STRING);
        return SchemaField.leaf(
                name, id, scalar ? LogicalTypeConversion.toLogicalType(type) : SchemaField.UNKNOWN);
    }

    @Override
    public boolean filtersRows() {
        return filtersRows;
    }

    @Override
    public List<ConnectorSplit> plan() {
        return read.newScan().plan().splits().stream()
                .<ConnectorSplit>map(split -> new PaimonSplit(this, split))
                .toList();
    }

    @Override
    public ConnectorSplit deserialize(byte[] split) throws IOException {
        try {
            return new PaimonSplit(
                    this,
                    InstantiationUtil.<Split>deserializeObject(
                            split, Split.class.getClassLoader()));
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
    }

    /** Paimon's own reader. */
    CloseableIterator<RowData> read(Split split, String[] temporaryFolders) throws IOException {
        try (Scope scope = new Scope()) {
            IOManager spilling = scope.own(IOManager.create(temporaryFolders));
            RecordReaderIterator<InternalRow> rows =
                    scope.own(
                            new RecordReaderIterator<>(
                                    read.newRead().withIOManager(spilling).createReader(split)));
            NestedProjectedRowData nested =
                    Projection.of(projection).getOuterProjectRow(table.rowType());
            return CloseableIterator.adapterForIterator(
                    flinkRows(rows)
                            .map(row -> nested == null ? row : nested.replaceRow(row))
                            .iterator(),
                    scope.transfer());
        }
    }

    /** Each row is valid only until the next is asked for. */
    static Stream<RowData> flinkRows(Iterator<InternalRow> rows) {
        return StreamSupport.stream(
                        Spliterators.spliteratorUnknownSize(rows, Spliterator.ORDERED), false)
                .map(FlinkRowData::new);
    }
}
