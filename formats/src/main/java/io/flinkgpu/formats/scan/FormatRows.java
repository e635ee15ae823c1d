package io.flinkgpu.formats.scan;

import io.flinkgpu.adapter.RowCoalescer;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import java.io.IOException;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.RecordAndPosition;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Rows that one of Flink's formats reads. */
final class FormatRows implements ScanWork {
    private final StepContext context;
    private final StockScan scan;
    private final DataFile file;
    private final long start;
    private final FileSourceSplit split;
    private final ProjectedRowData projected;
    private final BatchQueue ready = new BatchQueue();
    private @Nullable Step<RowData> coalescer;
    private BulkFormat.@Nullable Reader<RowData> reader;
    private BulkFormat.@Nullable RecordIterator<RowData> records;
    private int skip;
    private long remaining;
    private boolean ended;

    FormatRows(
            StepContext context,
            StockScan scan,
            DataFile file,
            long start,
            FileSourceSplit split,
            int skip,
            long count) {
        this.start = start;
        this.context = context;
        this.scan = scan;
        this.file = file;
        this.split = split;
        this.skip = skip;
        this.remaining = count;
        this.projected = ProjectedRowData.from(scan.storedAmongParsed());
    }

    @Override
    public @Nullable Batch next() {
        if (ready.isEmpty()) {
            Batch stored = nextStored();
            if (stored == null) {
                return null;
            }
            context.countHostEvaluated(stored.rowCount());
            ready.add(context.memory().hold(stored));
        }
        Map<Integer, Literal> constants = scan.constants(file);
        return ready.consumeSome(
                context.memory(),
                stored ->
                        new ConstantColumns()
                                .add(constants, stored.rowCount())
                                .around(stored, context.engine()));
    }

    private @Nullable Batch nextStored() {
        if (coalescer == null) {
            coalescer = new RowCoalescer.Factory(scan.storedTypes()).create(context);
        }
        context.memory().releasePermit();
        Batch batch = coalescer.next();
        while (batch == null && !ended) {
            RowData row = remaining > 0 ? nextRow() : null;
            if (row == null) {
                ended = true;
                coalescer.finish();
            } else if (skip > 0) {
                skip--;
            } else {
                remaining--;
                copy(row, coalescer);
            }
            batch = coalescer.next();
        }
        return batch;
    }

    private @Nullable RowData nextRow() {
        try {
            if (reader == null) {
                reader = scan.format().createReader(new Configuration(), split);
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
        } catch (IOException | RuntimeException e) {
            throw failure(e);
        }
    }

    private void copy(RowData row, Step<RowData> target) {
        try {
            target.add(projected.replaceRow(row));
        } catch (IndexOutOfBoundsException e) {
            // A columnar row follows the file's offsets and lengths only now.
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
        IOUtils.closeQuietly(reader);
        reader = null;
        try (ready) {
            if (coalescer != null) {
                coalescer.close();
                coalescer = null;
            }
        }
    }
}
