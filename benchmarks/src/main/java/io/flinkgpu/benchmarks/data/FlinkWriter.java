package io.flinkgpu.benchmarks.data;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.util.Utils;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.local.LocalDataOutputStream;
import org.apache.flink.formats.parquet.ParquetColumnarRowInputFormat;
import org.apache.flink.formats.parquet.row.ParquetRowDataBuilder;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Rewrites a benchmark's Parquet files with the writer of Flink's file sink and its default
 * settings, to get the files that a Flink job would write.
 */
@Internal
public final class FlinkWriter {
    private FlinkWriter() {}

    /** Copies a Parquet file. Timestamps pass as UTC, so that the JVM's zone plays no part. */
    public static void copy(RowType columns, Path from, Path to) throws IOException {
        org.apache.hadoop.conf.Configuration defaults =
                new org.apache.hadoop.conf.Configuration(false);
        FileSourceSplit whole =
                new FileSourceSplit(
                        "whole",
                        new org.apache.flink.core.fs.Path(from.toUri()),
                        0,
                        Files.size(from),
                        0,
                        Files.size(from));
        try (FSDataOutputStream file = new LocalDataOutputStream(to.toFile())) {
            BulkWriter<RowData> writer =
                    ParquetRowDataBuilder.createWriterFactory(columns, defaults, true).create(file);
            Utils.forEachRemaining(
                    new ParquetColumnarRowInputFormat<>(
                                    defaults,
                                    columns,
                                    InternalTypeInfo.of(columns),
                                    VectorizedColumnBatch.DEFAULT_SIZE,
                                    true,
                                    true)
                            .createReader(new Configuration(), whole),
                    ThrowingConsumer.<RowData>unchecked(writer::addElement));
            writer.finish();
        }
    }
}
