package io.flinkgpu.formats.fallback;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.runtime.batch.Scope;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.RecordAndPosition;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/**
 * Reads part of a file row by row with one of Flink's readers, which it opens on first use. It
 * gives only the columns that the scan wants.
 */
@Internal
public final class FlinkRowReader implements AutoCloseable {
    private final DataFile file;
    private final long start;
    private final ProjectedRowData projected;
    private final FunctionWithException<Scope, BulkFormat.Reader<RowData>, Exception> opener;
    private final Scope opened = new Scope();
    private BulkFormat.@Nullable Reader<RowData> reader;
    private BulkFormat.@Nullable RecordIterator<RowData> records;

    /**
     * @param start where the reader starts in the file
     * @param opener leaves to the scope what has to be closed after the reader
     */
    FlinkRowReader(
            FlinkFormatScan scan,
            DataFile file,
            long start,
            FunctionWithException<Scope, BulkFormat.Reader<RowData>, Exception> opener) {
        this.file = file;
        this.start = start;
        this.projected = ProjectedRowData.from(scan.storedAmongParsed());
        this.opener = opener;
    }

    DataFile file() {
        return file;
    }

    /** Lends the next row to the target, or gives false after the last. */
    public boolean copyRow(Consumer<RowData> target) {
        RowData row = nextRow();
        if (row == null) {
            return false;
        }
        try {
            target.accept(projected.replaceRow(row));
        } catch (IndexOutOfBoundsException e) {
            // A columnar row follows the file's offsets and lengths only now.
            throw failure(e);
        }
        return true;
    }

    private @Nullable RowData nextRow() {
        try {
            if (reader == null) {
                reader = opened.own(opener.apply(opened));
            }
            while (true) {
                if (records == null) {
                    records = reader.readBatch();
                }
                if (records == null) {
                    return null;
                }
                RecordAndPosition<RowData> record = records.next();
                if (record != null) {
                    return record.getRecord();
                }
                records.releaseBatch();
                records = null;
            }
        } catch (Exception e) {
            throw failure(e);
        }
    }

    private FileReadException failure(Exception cause) {
        // Parsers count lines and columns from where they start.
        String where = start == 0 ? "" : " after byte " + start;
        return new FileReadException(
                file.path(),
                "Flink's reader fails" + where + "; check the table's columns and format options",
                cause);
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(opened);
    }
}
