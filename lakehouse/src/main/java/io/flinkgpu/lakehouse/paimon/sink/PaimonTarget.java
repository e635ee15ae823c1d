package io.flinkgpu.lakehouse.paimon.sink;

import io.flinkgpu.formats.sink.encoding.ParquetLayout;
import io.flinkgpu.lakehouse.sink.TargetTable;
import io.flinkgpu.lakehouse.sink.TaskFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.types.logical.RowType;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.flink.sink.Committable;
import org.apache.paimon.flink.sink.CommittableTypeInfo;
import org.apache.paimon.flink.sink.RowAppendTableSink;
import org.apache.paimon.format.parquet.ParquetSchemaConverter;
import org.apache.paimon.shade.org.apache.parquet.format.Util;
import org.apache.paimon.shade.org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.paimon.shade.org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.paimon.shade.org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/** A Paimon append table as one INSERT writes it. */
final class PaimonTarget implements TargetTable<Committable> {
    private final FileStoreTable table;
    private final @Nullable Map<String, String> overwritten;
    private final ParquetLayout layout;

    /** A committer that finds a snapshot of this user's does not commit again. */
    private final String commitUser;

    /**
     * @param overwritten the static partition of an INSERT OVERWRITE, or null for INSERT INTO
     */
    PaimonTarget(FileStoreTable table, RowType rowType, @Nullable Map<String, String> overwritten) {
        this.table = table;
        this.overwritten = overwritten;
        this.commitUser = CoreOptions.createCommitUser(table.coreOptions().toConfiguration());
        String codec = table.coreOptions().fileCompression();
        this.layout =
                new ParquetLayout(
                        rowType,
                        emptyFooter(table),
                        codec.equalsIgnoreCase("none") ? "uncompressed" : codec);
    }

    private static byte[] emptyFooter(FileStoreTable table) {
        FileMetaData file =
                new FileMetaData(
                        ParquetSchemaConverter.convertToParquetMessageType(table.rowType()),
                        Map.of(),
                        "");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            Util.writeFileMetaData(
                    new ParquetMetadataConverter()
                            .toParquetMetadata(1, new ParquetMetadata(file, List.of())),
                    bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    @Override
    public ParquetLayout layout() {
        return layout;
    }

    @Override
    public long targetFileBytes() {
        return table.coreOptions().targetFileSize(false);
    }

    @Override
    public int[] partitionColumns() {
        return table.schema().projection(table.partitionKeys());
    }

    @Override
    public boolean shufflesByPartition() {
        return !table.partitionKeys().isEmpty()
                && table.coreOptions().partitionSinkStrategy()
                        == CoreOptions.PartitionSinkStrategy.HASH;
    }

    @Override
    public TaskFiles.Factory<Committable> files() {
        return new PaimonFiles.Factory(table, commitUser);
    }

    @Override
    public TypeInformation<Committable> resultType() {
        return new CommittableTypeInfo();
    }

    @Override
    public DataStreamSink<?> commit(DataStream<Committable> results) {
        return new RowAppendTableSink(table, overwritten, null).doCommit(results, commitUser);
    }
}
