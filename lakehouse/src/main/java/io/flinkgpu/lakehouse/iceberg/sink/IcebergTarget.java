package io.flinkgpu.lakehouse.iceberg.sink;

import io.flinkgpu.formats.sink.encoding.ParquetLayout;
import io.flinkgpu.lakehouse.sink.CommitOnce;
import io.flinkgpu.lakehouse.sink.TargetTable;
import io.flinkgpu.lakehouse.sink.TaskFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.FlinkWriteConf;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.FlinkSink;
import org.apache.iceberg.flink.sink.FlinkWriteResult;
import org.apache.iceberg.flink.sink.RowDataTaskWriterFactory;
import org.apache.iceberg.flink.sink.SinkUtil;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.shaded.org.apache.parquet.format.Util;
import org.apache.iceberg.shaded.org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.types.TypeUtil;

/** An Iceberg table as one INSERT writes it. */
final class IcebergTarget implements TargetTable<FlinkWriteResult> {
    /** In a snapshot's summary. A job's id is not enough, since users may fix it for all runs. */
    private static final String WRITE_ID = "flink-gpu.write-id";

    private final Table table;
    private final TableLoader loader;
    private final ResolvedSchema columns;
    private final Map<String, String> options;
    private final ReadableConfig config;
    private final FlinkWriteConf write;
    private final ParquetLayout layout;

    IcebergTarget(
            Table table,
            TableLoader loader,
            ResolvedSchema columns,
            Map<String, String> options,
            ReadableConfig config)
            throws IOException {
        this.table = table;
        this.loader = loader;
        this.columns = columns;
        this.options = options;
        this.config = config;
        this.write = new FlinkWriteConf(table, options, config);
        this.layout =
                new ParquetLayout(
                        (RowType) columns.toSinkRowDataType().getLogicalType(),
                        emptyFooter(table.schema()),
                        write.parquetCompressionCodec());
    }

    static MessageType parquetSchema(Schema schema) {
        return ParquetSchemaUtil.convert(schema, "table");
    }

    private static byte[] emptyFooter(Schema schema) throws IOException {
        FileMetaData file =
                new FileMetaData(
                        parquetSchema(schema),
                        Map.of("iceberg.schema", SchemaParser.toJson(schema)),
                        "");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Util.writeFileMetaData(
                new ParquetMetadataConverter()
                        .toParquetMetadata(1, new ParquetMetadata(file, List.of())),
                bytes);
        return bytes.toByteArray();
    }

    @Override
    public ParquetLayout layout() {
        return layout;
    }

    @Override
    public long targetFileBytes() {
        return write.targetDataFileSize();
    }

    /** A partition's source may be a field inside a column. */
    @Override
    public int[] partitionColumns() {
        Schema schema = table.schema();
        Schema sources =
                TypeUtil.select(
                        schema,
                        Set.copyOf(
                                table.spec().fields().stream()
                                        .map(field -> field.sourceId())
                                        .toList()));
        return IntStream.range(0, schema.columns().size())
                .filter(i -> table.spec().isPartitioned())
                .filter(i -> sources.findField(schema.columns().get(i).fieldId()) != null)
                .toArray();
    }

    @Override
    public boolean shufflesByPartition() {
        return write.distributionMode() == DistributionMode.HASH && table.spec().isPartitioned();
    }

    @Override
    public TaskFiles.Factory<FlinkWriteResult> files() {
        Table copy = SerializableTable.copyOf(table);
        RowType rowType = layout.rowType();
        RowDataTaskWriterFactory rowWriters =
                new RowDataTaskWriterFactory(
                        copy,
                        rowType,
                        write.targetDataFileSize(),
                        FileFormat.PARQUET,
                        SinkUtil.writeProperties(FileFormat.PARQUET, write, table),
                        Set.of(),
                        false);
        return context ->
                new IcebergFiles(copy, rowType, rowWriters, context.runtimeContext().getTaskInfo());
    }

    @Override
    public TypeInformation<FlinkWriteResult> resultType() {
        return TypeInformation.of(FlinkWriteResult.class);
    }

    @Override
    @SuppressWarnings("unchecked") // Iceberg's committer takes results and gives nothing.
    public DataStreamSink<?> commit(DataStream<FlinkWriteResult> results) {
        String writeId = UUID.randomUUID().toString();
        Transformation<?> end = unattachedSink(writeId);
        OneInputTransformation<?, ?> committer =
                (OneInputTransformation<?, ?>) end.getInputs().get(0);
        return results.transform(
                        committer.getName(),
                        Types.VOID,
                        new CommitOnce<>(
                                (OneInputStreamOperatorFactory<FlinkWriteResult, Void>)
                                        committer.getOperatorFactory(),
                                new Snapshots(loader.clone(), writeId)))
                .setParallelism(1)
                .setMaxParallelism(1)
                .sinkTo(new DiscardingSink<>())
                .name(end.getName())
                .setParallelism(1);
    }

    /** The connector's committer is not public, so it is taken from a sink that no job runs. */
    private Transformation<?> unattachedSink(String writeId) {
        DataStream<RowData> noRows =
                new StreamExecutionEnvironment()
                        .fromData(List.of(), InternalTypeInfo.of(layout.rowType()));
        return FlinkSink.forRowData(noRows)
                .table(table)
                .tableLoader(loader.clone())
                .resolvedSchema(columns)
                .setAll(options)
                .flinkConf(config)
                .setSnapshotProperty(WRITE_ID, writeId)
                .append()
                .getTransformation();
    }

    private record Snapshots(TableLoader loader, String writeId) implements CommitOnce.History {
        @Override
        public boolean hasCommitOf(JobID job) throws IOException {
            try (loader) {
                loader.open();
                return StreamSupport.stream(loader.loadTable().snapshots().spliterator(), false)
                        .map(Snapshot::summary)
                        .anyMatch(
                                summary ->
                                        summary != null
                                                && writeId.equals(summary.get(WRITE_ID))
                                                && job.toString()
                                                        .equals(
                                                                summary.get(
                                                                        SinkUtil.FLINK_JOB_ID)));
            }
        }
    }
}
