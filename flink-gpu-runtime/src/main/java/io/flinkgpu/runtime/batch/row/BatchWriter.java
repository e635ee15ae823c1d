package io.flinkgpu.runtime.batch.row;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.ColumnTooLongException;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Collects Flink's rows into a batch of {@link io.flinkgpu.runtime.batch.HostColumn}s, as {@link
 * ColumnWriter} does for each field. A call that fails changes nothing, so it can be repeated once
 * memory is free.
 */
@Internal
public final class BatchWriter implements AutoCloseable {
    /** Compiling takes some milliseconds, once in a JVM for each list of types. */
    static final int ROWS_BEFORE_COMPILING = 1 << 15;

    private static final int DEFAULT_ROWS = 16;

    private final ColumnWriter[] columns;
    private final ColumnWriter[] variableColumns;
    private final long fixedRowBytes;
    private FieldCopier copier;
    private int expectedRows;
    private int capacity;
    private long rowsSeen;
    private int rowCount;

    /** Allocates nothing yet. */
    public BatchWriter(List<LogicalType> types, BufferAllocator allocator) {
        this(types, allocator, DEFAULT_ROWS);
    }

    /** Allocates nothing yet. Up to {@code expectedRows} fixed-width values are never moved. */
    public BatchWriter(List<LogicalType> types, BufferAllocator allocator, int expectedRows) {
        this.columns =
                types.stream()
                        .map(type -> new ColumnWriter(type, allocator))
                        .toArray(ColumnWriter[]::new);
        this.copier = FieldCopier.looping(columns);
        this.expectedRows = Math.max(1, expectedRows);
        this.variableColumns =
                Arrays.stream(columns)
                        .filter(column -> column.width() == 0)
                        .toArray(ColumnWriter[]::new);
        this.fixedRowBytes = Arrays.stream(columns).mapToLong(ColumnWriter::width).sum();
    }

    /** Copies the first fields of the row, one for each column. */
    public void write(RowData row) {
        if (rowCount == capacity) {
            grow();
        }
        if (++rowsSeen == ROWS_BEFORE_COMPILING) {
            copier = FieldCopier.compiled(columns);
        }
        try {
            copier.copy(row, rowCount);
        } catch (RuntimeException | Error e) {
            for (ColumnWriter column : columns) {
                column.undo(rowCount);
            }
            throw e;
        }
        rowCount++;
    }

    private void grow() {
        ColumnTooLongException.checkRows(capacity + 1L);
        int rows = (int) Math.min(Math.max(expectedRows, 2L * capacity), Integer.MAX_VALUE);
        for (ColumnWriter column : columns) {
            column.grow(rows);
        }
        capacity = rows;
    }

    public int rowCount() {
        return rowCount;
    }

    /** The bytes of the values and offsets written since the last {@link #take}. */
    public long byteSize() {
        long bytes = rowCount * fixedRowBytes;
        for (ColumnWriter column : variableColumns) {
            bytes += column.byteSize(rowCount);
        }
        return bytes;
    }

    /**
     * The rows so far, which the caller closes. The writer starts again, and expects as many. This
     * allocates only if nothing was written.
     */
    public Batch take() {
        for (ColumnWriter column : columns) {
            column.prepareTake();
        }
        Batch batch = Batch.build(columns.length, rowCount, i -> columns[i].take(rowCount));
        expectedRows = ColumnWriter.withSlack(rowCount, DEFAULT_ROWS);
        capacity = 0;
        rowCount = 0;
        return batch;
    }

    /** Drops what was written. */
    @Override
    public void close() {
        for (ColumnWriter column : columns) {
            column.close();
        }
        capacity = 0;
        rowCount = 0;
    }
}
