package io.flinkgpu.benchmarks.data;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.PageWriteStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;

/**
 * Writes generated TPC-H and TPC-DS rows as a Snappy Parquet file, with parquet-java's default row
 * groups, pages and encodings.
 *
 * <p>We encode the pages ourselves because large data sets take minutes to generate. parquet-java's
 * writers update their statistics and sizes for every value, and we do so once a page. Generating
 * and writing {@code lineitem} takes twice the CPU time with its {@code ParquetWriter}, and over
 * two and a half times with Flink's writer. The plugin's own writer needs a GPU.
 *
 * @param fields for a column's number and pages, what writes that field of a row
 */
@Internal
public record FlatParquetWriter<E>(
        MessageType schema, BiFunction<Integer, ColumnChunkEncoder, Consumer<E>> fields) {
    private static final int ROWS_AT_A_TIME = 1024;

    public void write(Path path, Iterator<E> rows, IntConsumer progress) throws IOException {
        ParquetProperties properties = ParquetProperties.builder().build();
        CodecFactory codecs =
                new CodecFactory(
                        new PlainParquetConfiguration(), properties.getPageSizeThreshold());
        Files.createDirectories(path.getParent());
        try (ParquetFileWriter file =
                new ParquetFileWriter(
                        new LocalOutputFile(path),
                        schema,
                        ParquetFileWriter.Mode.OVERWRITE,
                        ParquetWriter.DEFAULT_BLOCK_SIZE,
                        0,
                        null,
                        properties)) {
            file.start();

            while (rows.hasNext()) {
                try (ColumnChunkPageWriteStore pages =
                        new ColumnChunkPageWriteStore(
                                codecs.getCompressor(CompressionCodecName.SNAPPY),
                                schema,
                                HeapByteBufferAllocator.getInstance(),
                                properties.getColumnIndexTruncateLength(),
                                properties.getPageWriteChecksumEnabled())) {
                    file.startBlock(fillRowGroup(rows, pages, progress));
                    pages.flushToFileWriter(file);
                    file.endBlock();
                }
            }
            file.end(Map.of());
        } finally {
            codecs.release();
        }
    }

    private long fillRowGroup(Iterator<E> rows, PageWriteStore pages, IntConsumer progress)
            throws IOException {
        List<ColumnChunkEncoder> columns = new ArrayList<>();
        List<Consumer<E>> writers = new ArrayList<>();
        for (ColumnDescriptor column : schema.getColumns()) {
            ColumnChunkEncoder chunk =
                    new ColumnChunkEncoder(column.getPrimitiveType(), pages.getPageWriter(column));
            writers.add(fields.apply(columns.size(), chunk));
            columns.add(chunk);
        }
        long rowCount = 0;
        List<E> run = new ArrayList<>();
        while (rows.hasNext()
                && columns.stream().mapToLong(ColumnChunkEncoder::bufferedBytes).sum()
                        < ParquetWriter.DEFAULT_BLOCK_SIZE) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("Stopped writing " + schema.getName());
            }
            run.clear();
            while (run.size() < ROWS_AT_A_TIME && rows.hasNext()) {
                run.add(rows.next());
            }
            writers.forEach(run::forEach);
            rowCount += run.size();
            progress.accept(run.size());
        }
        for (ColumnChunkEncoder column : columns) {
            column.finish();
        }
        return rowCount;
    }
}
