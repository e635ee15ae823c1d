package io.flinkgpu.lakehouse.iceberg.sink;

import io.flinkgpu.lakehouse.sink.FloatBounds;
import io.flinkgpu.lakehouse.sink.PartitionNumbers;
import io.flinkgpu.lakehouse.sink.TaskFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.RowDataWrapper;
import org.apache.iceberg.flink.sink.FlinkWriteResult;
import org.apache.iceberg.flink.sink.RowDataTaskWriterFactory;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.io.TaskWriter;
import org.apache.iceberg.io.WriteResult;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.shaded.org.apache.parquet.format.Util;
import org.apache.iceberg.shaded.org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** The data files that one attempt at a task adds to an Iceberg table. */
final class IcebergFiles implements TaskFiles<FlinkWriteResult> {
    /** The checkpoint under which the committer takes the files of a bounded input. */
    private static final long END_OF_INPUT = Long.MAX_VALUE;

    private final Table table;
    private final RowDataTaskWriterFactory rowWriters;
    private final OutputFileFactory locations;
    private final RowDataWrapper wrapper;
    private final PartitionKey key;
    private final PartitionNumbers<PartitionKey> partitions =
            new PartitionNumbers<>(PartitionKey::copy);
    private final List<String> created = new ArrayList<>();
    private final WriteResult.Builder result = WriteResult.builder();
    private @Nullable TaskWriter<RowData> rowWriter;

    IcebergFiles(Table table, RowType rowType, RowDataTaskWriterFactory rowWriters, TaskInfo task) {
        this.table = table;
        this.rowWriters = rowWriters;
        this.locations =
                OutputFileFactory.builderFor(
                                table, task.getIndexOfThisSubtask(), task.getAttemptNumber())
                        .format(FileFormat.PARQUET)
                        .build();
        this.wrapper = new RowDataWrapper(rowType, table.schema().asStruct());
        // A spec without partitions may still name columns that have been dropped.
        this.key =
                new PartitionKey(
                        table.spec().isPartitioned() ? table.spec() : PartitionSpec.unpartitioned(),
                        table.schema());
        rowWriters.initialize(task.getIndexOfThisSubtask(), task.getAttemptNumber());
    }

    @Override
    public int partitionOf(RowData row) {
        key.partition(wrapper.wrap(row));
        return partitions.numberOf(key);
    }

    @Override
    public NewFile create(int partition) {
        PartitionKey values = table.spec().isPartitioned() ? partitions.key(partition) : null;
        OutputFile file =
                (values == null ? locations.newOutputFile() : locations.newOutputFile(values))
                        .encryptingOutputFile();
        OutputStream stream = file.create();
        created.add(file.location());
        return new NewFile() {
            @Override
            public OutputStream stream() {
                return stream;
            }

            @Override
            public void complete(long bytes, byte[] footerBytes) throws IOException {
                ParquetMetadata footer =
                        new ParquetMetadataConverter()
                                .fromParquetMetadata(
                                        Util.readFileMetaData(
                                                new ByteArrayInputStream(footerBytes)));
                result.addDataFiles(
                        DataFiles.builder(table.spec())
                                .withFormat(FileFormat.PARQUET)
                                .withPath(file.location())
                                .withPartition(values)
                                .withFileSizeInBytes(bytes)
                                .withMetrics(metrics(footer))
                                .withSplitOffsets(ParquetUtil.getSplitOffsets(footer))
                                .build());
            }
        };
    }

    /** A footer counts no NaNs, but has bounds for a column of floats only if there are none. */
    private Metrics metrics(ParquetMetadata footer) {
        Metrics known =
                ParquetUtil.footerMetrics(footer, Stream.empty(), MetricsConfig.forTable(table));
        Map<Integer, Long> nans = new HashMap<>();
        Map<Integer, ByteBuffer> lowerBounds = new HashMap<>(known.lowerBounds());
        known.lowerBounds()
                .forEach(
                        (id, bound) -> {
                            Type type = table.schema().findType(id);
                            if (isFloat(type)) {
                                nans.put(id, 0L);
                                lowerBounds.put(
                                        id,
                                        Conversions.toByteBuffer(
                                                type,
                                                FloatBounds.least(
                                                        Conversions.fromByteBuffer(type, bound))));
                            }
                        });
        return new Metrics(
                known.recordCount(),
                known.columnSizes(),
                known.valueCounts(),
                known.nullValueCounts(),
                nans,
                lowerBounds,
                known.upperBounds());
    }

    private static boolean isFloat(Type type) {
        return type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE;
    }

    @Override
    public void write(RowData row) throws IOException {
        if (rowWriter == null) {
            rowWriter = rowWriters.create();
        }
        rowWriter.write(row);
    }

    @Override
    public List<FlinkWriteResult> complete() throws IOException {
        if (rowWriter != null) {
            result.add(rowWriter.complete());
        }
        return List.of(new FlinkWriteResult(END_OF_INPUT, result.build()));
    }

    @Override
    public void abort() throws IOException {
        try {
            if (rowWriter != null) {
                rowWriter.abort();
            }
        } finally {
            created.forEach(table.io()::deleteFile);
        }
    }
}
