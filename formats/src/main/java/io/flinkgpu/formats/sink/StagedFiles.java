package io.flinkgpu.formats.sink;

import static org.apache.flink.util.Preconditions.checkState;

import java.io.IOException;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.flink.api.common.io.OutputFormat;
import org.apache.flink.api.common.serialization.BulkWriter;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.table.OutputFormatFactory;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes the files of one partition into the staging folder of one task attempt. Rows go through
 * Flink's writer into one file. Files that are already encoded arrive in pieces, which it copies;
 * an empty piece ends such a file.
 */
final class StagedFiles implements OutputFormat<RowData> {
    private static final long serialVersionUID = 1L;

    private final Factory factory;
    private final Path path;
    private final transient ProjectedRowData stored;
    private transient @Nullable FSDataOutputStream rowFile;
    private transient @Nullable BulkWriter<RowData> rowWriter;
    private transient @Nullable FSDataOutputStream encodedFile;
    private int encodedFiles;

    /**
     * @param columns how many a file has; the next field of a record is the piece
     */
    record Factory(BulkWriter.Factory<RowData> stockWriter, int columns)
            implements OutputFormatFactory<RowData> {
        @Override
        public OutputFormat<RowData> createOutputFormat(Path path) {
            return new StagedFiles(this, path);
        }
    }

    private StagedFiles(Factory factory, Path path) {
        this.factory = factory;
        this.path = path;
        this.stored = ProjectedRowData.from(IntStream.range(0, factory.columns()).toArray());
    }

    @Override
    public void configure(Configuration parameters) {}

    @Override
    public void open(InitializationContext context) {}

    @Override
    public void writeRecord(RowData record) throws IOException {
        if (record.isNullAt(factory.columns())) {
            if (rowWriter == null) {
                rowFile = create(path);
                rowWriter = factory.stockWriter().create(rowFile);
            }
            rowWriter.addElement(stored.replaceRow(record));
            return;
        }
        byte[] piece = record.getBinary(factory.columns());
        if (encodedFile == null) {
            checkState(piece.length > 0, "The end of a file came without its start");
            encodedFile = create(path.suffix(String.format(Locale.ROOT, "-%05d", encodedFiles++)));
        }
        if (piece.length > 0) {
            encodedFile.write(piece);
        } else {
            encodedFile.close();
            encodedFile = null;
        }
    }

    private static FSDataOutputStream create(Path file) throws IOException {
        return file.getFileSystem().create(file, FileSystem.WriteMode.OVERWRITE);
    }

    /** Only a failed attempt leaves an encoded file open, and its folder is never committed. */
    @Override
    public void close() throws IOException {
        IOUtils.closeQuietly(encodedFile);
        try (FSDataOutputStream file = rowFile) {
            if (file != null && rowWriter != null) {
                rowWriter.flush();
                rowWriter.finish();
            }
        } finally {
            rowFile = null;
            rowWriter = null;
            encodedFile = null;
        }
    }
}
