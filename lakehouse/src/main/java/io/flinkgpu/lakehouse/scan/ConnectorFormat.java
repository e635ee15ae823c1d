package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanTable;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.IteratorResultIterator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/** Lets a connector's reader stand where the loader would use one of Flink's formats. */
final class ConnectorFormat implements BulkFormat<RowData, FileSourceSplit> {
    private static final long serialVersionUID = 1L;

    private final RowType rowType;

    /** The format is made in a task, and stays there. */
    private final transient FunctionWithException<
                    FileSourceSplit, CloseableIterator<RowData>, IOException>
            connector;

    private ConnectorFormat(
            RowType rowType,
            FunctionWithException<FileSourceSplit, CloseableIterator<RowData>, IOException>
                    connector) {
        this.rowType = rowType;
        this.connector = connector;
    }

    /**
     * @param given the columns of the connector's rows, which include the stored ones of the scan
     */
    static FlinkFormatScan scan(
            ScanTable table,
            List<ScanColumn> columns,
            List<ScanColumn> given,
            FunctionWithException<FileSourceSplit, CloseableIterator<RowData>, IOException>
                    connector) {
        RowType rowType =
                new RowType(
                        given.stream()
                                .map(column -> new RowType.RowField(column.name(), column.type()))
                                .toList());
        return new FlinkFormatScan(
                table,
                columns,
                rowType,
                rowType.getFieldNames(),
                new ConnectorFormat(rowType, connector));
    }

    @Override
    public Reader<RowData> createReader(Configuration config, FileSourceSplit range)
            throws IOException {
        CloseableIterator<RowData> rows = connector.apply(range);
        return new Reader<>() {
            @Override
            public @Nullable RecordIterator<RowData> readBatch() {
                return rows.hasNext()
                        ? new IteratorResultIterator<>(rows, range.offset(), 0)
                        : null;
            }

            @Override
            public void close() {
                IOUtils.closeQuietly(rows);
            }
        };
    }

    @Override
    public Reader<RowData> restoreReader(Configuration config, FileSourceSplit range) {
        throw new UnsupportedOperationException("A batch scan starts again from the beginning");
    }

    @Override
    public boolean isSplittable() {
        return true;
    }

    @Override
    public TypeInformation<RowData> getProducedType() {
        return InternalTypeInfo.of(rowType);
    }
}
