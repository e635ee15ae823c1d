package io.flinkgpu.lakehouse.iceberg.sink;

import static io.flinkgpu.lakehouse.sink.WriteOptions.require;
import static io.flinkgpu.lakehouse.sink.WriteOptions.requireUnset;

import io.flinkgpu.compat.Reflection;
import io.flinkgpu.lakehouse.connector.UnsupportedTableException;
import io.flinkgpu.lakehouse.sink.SinkAdapter;
import io.flinkgpu.lakehouse.sink.TargetTable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.flink.FlinkConfigOptions;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.FlinkWriteConf;
import org.apache.iceberg.flink.FlinkWriteOptions;
import org.apache.iceberg.flink.IcebergTableSink;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.data.FlinkParquetWriters;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.TypeUtil;

/** Decides whether the plugin can write an Iceberg table. */
@Internal
public final class IcebergSinkAdapter implements SinkAdapter {
    @Override
    @SuppressWarnings("unchecked") // The sink's field has this type.
    public TargetTable<?> describe(DynamicTableSink sink, ResolvedSchema columns) {
        require(sink instanceof IcebergTableSink, "the sink is a " + sink.getClass().getName());
        TableLoader loader = (TableLoader) Reflection.field(sink, "tableLoader");
        require(loader != null, "the sink chooses a table for each row");
        ReadableConfig config = (ReadableConfig) Reflection.field(sink, "readableConfig");
        Map<String, String> options = new HashMap<>();
        options.put(
                FlinkWriteOptions.OVERWRITE_MODE.key(),
                String.valueOf(Reflection.field(sink, "overwrite")));
        options.putAll((Map<String, String>) Reflection.field(sink, "writeProps"));
        try (TableLoader own = loader.clone()) {
            own.open();
            Table table = own.loadTable();
            FlinkWriteConf write = new FlinkWriteConf(table, options, config);
            require(
                    !config.get(FlinkConfigOptions.TABLE_EXEC_ICEBERG_USE_V2_SINK),
                    "'" + FlinkConfigOptions.TABLE_EXEC_ICEBERG_USE_V2_SINK.key() + "' is set");
            checkOperators(table, write);
            checkFiles(table, write);
            checkColumns(table, columns);
            return new IcebergTarget(table, loader, columns, options, config);
        } catch (UnsupportedTableException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // The connector's own sink then reports this in its own way.
            throw new UnsupportedTableException("Iceberg refuses the table: " + e.getMessage());
        }
    }

    private static void checkOperators(Table table, FlinkWriteConf write) {
        require(
                !write.upsertMode() && table.schema().identifierFieldIds().isEmpty(),
                "the table takes upserts or has identifier fields");
        require(write.writeParallelism() == null, "the table sets 'write-parallelism'");
        require(write.tableRefreshInterval() == null, "the table sets 'table-refresh-interval'");
        require(
                write.distributionMode() != DistributionMode.RANGE,
                "the table's rows are distributed by range");
        if (write.distributionMode() == DistributionMode.HASH) {
            for (PartitionField field : table.spec().fields()) {
                require(
                        field.transform().isIdentity()
                                && table.schema().asStruct().field(field.sourceId()) != null,
                        "the table's rows are distributed by the hash of " + field.name());
            }
        }
    }

    private static void checkFiles(Table table, FlinkWriteConf write) {
        int version = TableUtil.formatVersion(table);
        require(version <= 3, "the table has format version " + version);
        require(
                write.dataFileFormat() == FileFormat.PARQUET,
                "the table's files are " + write.dataFileFormat());
        require(table.encryption() instanceof PlaintextEncryptionManager, "the table is encrypted");
        require(write.parquetCompressionLevel() == null, "the table sets a compression level");
        Map<String, String> properties = new HashMap<>(table.properties());
        properties.remove(TableProperties.PARQUET_COMPRESSION);
        requireUnset(properties, List.of("write.parquet.", "parquet."));
    }

    private static void checkColumns(Table table, ResolvedSchema columns) {
        Schema schema = table.schema();
        // These two throw where the connector's own sink would.
        TypeUtil.validateWriteSchema(schema, FlinkSchemaUtil.convert(schema, columns), true, true);
        FlinkParquetWriters.buildWriter(
                (RowType) columns.toSinkRowDataType().getLogicalType(),
                IcebergTarget.parquetSchema(schema));
        // A file spells a name such as `a b` in another way, and metrics modes go by name.
        Schema stored = ParquetSchemaUtil.convert(IcebergTarget.parquetSchema(schema));
        MetricsConfig modes = MetricsConfig.forTable(table);
        for (int id : TypeUtil.getProjectedIds(stored)) {
            require(
                    MetricsUtil.metricsMode(schema, modes, id)
                            .equals(MetricsUtil.metricsMode(stored, modes, id)),
                    "files rename the column "
                            + schema.findColumnName(id)
                            + ", which has a metrics mode of its own");
        }
    }
}
