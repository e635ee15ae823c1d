package io.flinkgpu.formats.arrow;

import io.flinkgpu.adapter.arrow.ArrowTypes;
import io.flinkgpu.runtime.Prerequisites;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.table.factories.BulkReaderFormatFactory;
import org.apache.flink.connector.file.table.factories.BulkWriterFormatFactory;
import org.apache.flink.connector.file.table.format.BulkDecodingFormat;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.format.ProjectableDecodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Registers Arrow IPC files with Flink as a file format, which {@link ArrowTableFactory} uses. The
 * format is not called {@code arrow}, because Flink refuses two formats of one name and another
 * library may take that one.
 */
@Internal
public final class ArrowFormatFactory implements BulkReaderFormatFactory, BulkWriterFormatFactory {
    /** The value of the option {@code format}. */
    public static final String IDENTIFIER = "flink-gpu-arrow";

    @Override
    public String factoryIdentifier() {
        return IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public BulkDecodingFormat<RowData> createDecodingFormat(
            DynamicTableFactory.Context context, ReadableConfig options) {
        return new Decoding();
    }

    @Override
    public EncodingFormat<BulkWriter.Factory<RowData>> createEncodingFormat(
            DynamicTableFactory.Context context, ReadableConfig options) {
        return new Encoding();
    }

    private static RowType checked(DataType row) {
        Prerequisites.missingJvmFlag()
                .ifPresent(
                        remedy -> {
                            throw new ValidationException(remedy);
                        });
        RowType type = (RowType) row.getLogicalType();
        ArrowTypes.schema(type);
        return type;
    }

    private record Decoding()
            implements BulkDecodingFormat<RowData>,
                    ProjectableDecodingFormat<BulkFormat<RowData, FileSourceSplit>> {
        @Override
        public BulkFormat<RowData, FileSourceSplit> createRuntimeDecoder(
                DynamicTableSource.Context context, DataType physical, int[][] projections) {
            return new ArrowRowFormat(checked(Projection.of(projections).project(physical)));
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return ChangelogMode.insertOnly();
        }
    }

    private record Encoding() implements EncodingFormat<BulkWriter.Factory<RowData>> {
        @Override
        public BulkWriter.Factory<RowData> createRuntimeEncoder(
                DynamicTableSink.Context context, DataType physical) {
            RowType type = checked(physical);
            return stream -> new ArrowRowWriter(type, stream);
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return ChangelogMode.insertOnly();
        }
    }
}
