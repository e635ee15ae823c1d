package io.flinkgpu.lakehouse.paimon.sink;

import static io.flinkgpu.lakehouse.sink.WriteOptions.require;
import static io.flinkgpu.lakehouse.sink.WriteOptions.requireUnset;

import io.flinkgpu.compat.Reflection;
import io.flinkgpu.lakehouse.sink.SinkAdapter;
import io.flinkgpu.lakehouse.sink.TargetTable;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.types.logical.RowType;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.flink.sink.FlinkTableSink;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.parquet.ParquetWriterFactory;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.utils.RowKindFilter;

/** Decides whether the plugin can write a Paimon table. */
@Internal
public final class PaimonSinkAdapter implements SinkAdapter {
    /** The beginnings of the options that shape the connector's writer or its files. */
    private static final List<String> WRITER_OPTIONS =
            List.of(
                    "chain-table.",
                    "clustering.",
                    "file.block-size",
                    "file.compression.zstd-level",
                    "parquet.",
                    "precommit-compact",
                    "rowkind.field",
                    "sink.clustering.",
                    "sink.coordinator-commit.",
                    "sink.parallelism",
                    "sink.use-managed-memory-allocator",
                    "sink.writer-memory",
                    "target-file-row-num",
                    "upsert-key");

    @Override
    @SuppressWarnings("unchecked") // The sink's field has this type.
    public TargetTable<?> describe(DynamicTableSink sink, ResolvedSchema columns) {
        require(
                sink.getClass() == FlinkTableSink.class
                        && Reflection.field(sink, "table") instanceof FileStoreTable,
                "the table has no snapshots of its own");
        FileStoreTable table = (FileStoreTable) Reflection.field(sink, "table");
        RowType rowType = (RowType) columns.toSinkRowDataType().getLogicalType();
        checkOptions(table);
        checkColumns(table, rowType);
        return new PaimonTarget(
                table,
                rowType,
                (Boolean) Reflection.field(sink, "overwrite")
                        ? (Map<String, String>) Reflection.field(sink, "staticPartitions")
                        : null);
    }

    private static void checkOptions(FileStoreTable table) {
        CoreOptions options = table.coreOptions();
        require(table.bucketMode() == BucketMode.BUCKET_UNAWARE, "the table has buckets");
        require(
                options.fileFormatString().equals(CoreOptions.FILE_FORMAT_PARQUET),
                "the table's files are " + options.fileFormatString());
        require(options.indexColumnsOptions().isEmpty(), "the table's files have indexes");
        require(
                !options.rowTrackingEnabled() && !options.dataEvolutionEnabled(),
                "the table tracks its rows");
        require(
                options.partitionSinkStrategy()
                        != CoreOptions.PartitionSinkStrategy.PARTITION_DYNAMIC,
                "the table's rows are distributed by the sizes of their partitions");
        require(RowKindFilter.of(options) == null, "the table ignores deletions among its input");
        requireUnset(table.options(), WRITER_OPTIONS);
    }

    private static void checkColumns(FileStoreTable table, RowType declared) {
        require(
                table.rowType().getFieldNames().equals(declared.getFieldNames()),
                "the table's columns are not those declared");
        for (DataField field : table.rowType().getFields()) {
            require(field.defaultValue() == null, "the column " + field.name() + " has a default");
            // Only a dense manifest can say that a file's least and greatest floats are unknown.
            require(
                    table.coreOptions().statsDenseStore()
                            || !field.type().is(DataTypeFamily.APPROXIMATE_NUMERIC),
                    "the table has floats and no 'metadata.stats-dense-store'");
            // Flink knows a blob as bytes and a vector as an array, but they have files of their
            // own.
            require(
                    LogicalTypeConversion.toDataType(
                                    declared.getTypeAt(declared.getFieldIndex(field.name())))
                            .equalsIgnoreFieldId(field.type()),
                    "the GPU does not write the type "
                            + field.type()
                            + " of the column "
                            + field.name());
        }
        require(
                FileFormat.fileFormat(table.coreOptions()).createWriterFactory(table.rowType())
                        instanceof ParquetWriterFactory,
                "the table's files shred a column");
    }
}
