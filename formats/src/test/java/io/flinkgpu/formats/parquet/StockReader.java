package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.runtime.testing.TestBatches;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.formats.parquet.ParquetColumnarRowInputFormat;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** The oracle: the format that Flink's filesystem connector uses. */
public final class StockReader {
    private StockReader() {}

    public static List<List<Object>> rows(ParquetScan scan) throws IOException {
        return rows(scan, TestBatches.fromFlink(types(scan)));
    }

    static List<LogicalType> types(ParquetScan scan) {
        return scan.columns().stream().map(ScanColumn::type).toList();
    }

    /**
     * @param convert borrows each row
     */
    static <T> List<T> rows(ParquetScan scan, Function<RowData, T> convert) throws IOException {
        List<LogicalType> types = types(scan);
        RowType rowType =
                RowType.of(
                        types.toArray(LogicalType[]::new),
                        scan.columns().stream().map(ScanColumn::name).toArray(String[]::new));
        ParquetColumnarRowInputFormat<FileSourceSplit> format =
                new ParquetColumnarRowInputFormat<>(
                        new org.apache.hadoop.conf.Configuration(false),
                        rowType,
                        InternalTypeInfo.of(rowType),
                        2048,
                        scan.utcTimestamps(),
                        true);
        List<T> rows = new ArrayList<>();
        for (DataFile file : scan.table().list()) {
            FileSourceSplit split =
                    // The range holds every row group, whatever the order of its columns.
                    new FileSourceSplit("0", file.path(), 0, Long.MAX_VALUE, 0, file.length());
            try (BulkFormat.Reader<RowData> reader =
                    format.createReader(new Configuration(), split)) {
                for (var batch = reader.readBatch(); batch != null; batch = reader.readBatch()) {
                    for (var row = batch.next(); row != null; row = batch.next()) {
                        rows.add(convert.apply(row.getRecord()));
                    }
                    batch.releaseBatch();
                }
            }
        }
        return rows;
    }

    /** The rows as sorted text, which tells -0.0 from 0.0 and shows the content of arrays. */
    static List<String> comparable(List<List<Object>> rows) {
        return rows.stream().map(row -> Arrays.deepToString(row.toArray())).sorted().toList();
    }
}
