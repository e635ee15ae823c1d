package io.flinkgpu.formats.sink;

import io.flinkgpu.adapter.BatchSink;
import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.sink.encoding.SinkTable;
import io.flinkgpu.runtime.step.TerminalFactory;
import java.util.LinkedHashMap;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.table.EmptyMetaStoreFactory;
import org.apache.flink.connector.file.table.FileSystemConnectorOptions;
import org.apache.flink.connector.file.table.FileSystemOutputFormat;
import org.apache.flink.connector.file.table.PartitionCommitPolicyFactory;
import org.apache.flink.connector.file.table.RowDataPartitionComputer;
import org.apache.flink.connector.file.table.factories.BulkWriterFormatFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcerExecutor;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * What the planner puts into a job to write a filesystem table: the last step of a stage, which
 * writes the files, and Flink's output format, which commits the files of the attempts that
 * succeeded.
 */
@Internal
public final class SinkPlan implements BatchSink<RowData> {
    private final SinkTable table;
    private final BulkWriter.Factory<RowData> stockWriter;
    private final @Nullable ConstraintEnforcerExecutor constraints;

    /**
     * @param constraints at most a check for NULLs
     */
    public SinkPlan(
            SinkTable table, @Nullable ConstraintEnforcerExecutor constraints, ClassLoader loader) {
        this.table = table;
        this.constraints = constraints;
        this.stockWriter = stockWriter(table, loader);
    }

    static BulkWriter.Factory<RowData> stockWriter(SinkTable table, ClassLoader loader) {
        return FactoryUtil.discoverFactory(
                        loader,
                        BulkWriterFormatFactory.class,
                        table.options().get(FactoryUtil.FORMAT))
                .createEncodingFormat(null, FlinkFormatScan.formatOptions(table.options()))
                .createRuntimeEncoder(null, DataTypes.of(table.fileType()));
    }

    /** Its input has to be in the table's {@link SinkTable#partitionOrder}. */
    @Override
    public TerminalFactory<RowData> terminal() {
        return new BatchFileWriter.Factory(table, constraints);
    }

    @Override
    public TypeInformation<RowData> recordType() {
        return InternalTypeInfo.of(table.recordType());
    }

    /** Adds the sink behind the terminal's records. */
    @Override
    public Transformation<?> commit(DataStream<RowData> records) {
        // Between operators that are not chained, Flink would otherwise deal out the pieces of a
        // file.
        DataStreamSink<RowData> sink = records.forward().writeUsingOutputFormat(outputFormat());
        sink.getTransformation().setParallelism(records.getParallelism(), false);
        return sink.name("Filesystem").getTransformation();
    }

    /** As Flink's connector sets it up. This makes the staging folder. */
    FileSystemOutputFormat<RowData> outputFormat() {
        Configuration options = table.options();
        Path path = new Path(options.get(FileSystemConnectorOptions.PATH));
        String[] keys = table.partitionKeys().toArray(String[]::new);
        LinkedHashMap<String, String> given = new LinkedHashMap<>();
        table.partitionKeys().stream()
                .filter(table.staticPartitions()::containsKey)
                .forEach(key -> given.put(key, table.staticPartitions().get(key)));
        RowType records = table.recordType();
        return new FileSystemOutputFormat.Builder<RowData>()
                .setPartitionComputer(
                        new RowDataPartitionComputer(
                                options.get(FileSystemConnectorOptions.PARTITION_DEFAULT_NAME),
                                records.getFieldNames().toArray(String[]::new),
                                records.getChildren().stream()
                                        .map(DataTypes::of)
                                        .toArray(DataType[]::new),
                                keys))
                .setDynamicGrouped(true)
                .setPartitionColumns(keys)
                .setStaticPartitions(given)
                .setOverwrite(table.overwrite())
                .setPath(path)
                .setIdentifier(table.identifier())
                .setFormatFactory(
                        new StagedFiles.Factory(stockWriter, table.storedColumns().length))
                .setMetaStoreFactory(new EmptyMetaStoreFactory(path))
                .setOutputFileConfig(
                        OutputFileConfig.builder()
                                .withPartPrefix("part-" + UUID.randomUUID())
                                .build())
                .setPartitionCommitPolicyFactory(
                        new PartitionCommitPolicyFactory(
                                options.get(
                                        FileSystemConnectorOptions
                                                .SINK_PARTITION_COMMIT_POLICY_KIND),
                                options.get(
                                        FileSystemConnectorOptions
                                                .SINK_PARTITION_COMMIT_POLICY_CLASS),
                                options.get(
                                        FileSystemConnectorOptions
                                                .SINK_PARTITION_COMMIT_SUCCESS_FILE_NAME),
                                options.get(
                                        FileSystemConnectorOptions
                                                .SINK_PARTITION_COMMIT_POLICY_CLASS_PARAMETERS)))
                .build();
    }
}
