package io.flinkgpu.runtime.batch.row;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.jspecify.annotations.Nullable;

/**
 * Shows a batch of {@link HostColumn}s as Flink rows, one at a time. It borrows the batch, and is
 * for one thread. The values that it hands out stay valid after the batch is closed; reading the
 * row then fails.
 */
@Internal
public final class BatchRow extends AbstractColumnRow {
    private final Runnable checkOpen;
    private final int rowCount;
    private final ColumnReader[] columns;
    private final StringWindow[] windows;
    private final @Nullable NestedValueReader[] nested;
    private int row;

    /** Starts at the first row. */
    public BatchRow(Batch hostBatch) {
        this(ColumnReader.of(hostBatch), hostBatch.rowCount(), hostBatch::columns);
    }

    /** Over the children of a nested column, whose own reader knows whether they are still open. */
    BatchRow(List<ColumnReader> children) {
        this(children.toArray(ColumnReader[]::new), children.get(0).rowCount(), () -> {});
    }

    private BatchRow(ColumnReader[] columns, int rowCount, Runnable checkOpen) {
        this.checkOpen = checkOpen;
        this.rowCount = rowCount;
        this.columns = columns;
        this.windows = new StringWindow[columns.length];
        Arrays.fill(windows, StringWindow.NONE);
        this.nested = NestedValueReader.of(columns);
    }

    public void moveTo(int row) {
        this.row = Objects.checkIndex(row, rowCount);
    }

    @Override
    public int getArity() {
        return columns.length;
    }

    @Override
    public boolean isNullAt(int field) {
        return column(field).isNull(row);
    }

    @Override
    public byte getByte(int field) {
        return column(field).data().getByte(row);
    }

    @Override
    public short getShort(int field) {
        return column(field).data().getShort(row);
    }

    @Override
    public int getInt(int field) {
        return column(field).data().getInt(row);
    }

    @Override
    public long getLong(int field) {
        return column(field).data().getLong(row);
    }

    @Override
    public @Nullable DecimalData getDecimal(int field, int precision, int scale) {
        ColumnReader column = column(field);
        if (column.physicalType() == PhysicalType.INT64 && DecimalData.isCompact(precision)) {
            return DecimalData.fromUnscaledLong(column.data().getLong(row), precision, scale);
        }
        return Int128Values.decimal(column.low(row), column.high(row), precision, scale);
    }

    @Override
    public TimestampData getTimestamp(int field, int precision) {
        RawBuffer data = column(field).data();
        return Int128Values.timestamp(data.getLong(2L * row), data.getLong(2L * row + 1));
    }

    @Override
    public StringData getString(int field) {
        ColumnReader column = column(field);
        int start = column.start(row);
        int end = column.start(row + 1);
        StringWindow window = windows[field];
        if (start < window.start() || end > window.end()) {
            window = window.next(column.data(), start, end, column.start(rowCount));
            windows[field] = window;
        }
        return BinaryStringData.fromAddress(window.bytes(), start - window.start(), end - start);
    }

    @Override
    public byte[] getBinary(int field) {
        ColumnReader column = column(field);
        return column.data().toArray(column.start(row), column.length(row));
    }

    @Override
    protected @Nullable Object nestedValue(int field) {
        checkOpen.run();
        NestedValueReader values = nested[field];
        return values == null ? null : values.get(row);
    }

    private ColumnReader column(int field) {
        checkOpen.run();
        return columns[field];
    }

    /** A heap copy of part of a column's bytes. It never changes, so neighbours share it. */
    private record StringWindow(MemorySegment[] bytes, int start, int end) {
        static final StringWindow NONE = of(new byte[0], 0);
        private static final int READ_AHEAD = 8 << 10;

        static StringWindow of(byte[] bytes, int start) {
            MemorySegment[] segments = {MemorySegmentFactory.wrap(bytes)};
            return new StringWindow(segments, start, start + bytes.length);
        }

        /** Reads ahead only while the rows are visited in order. */
        StringWindow next(RawBuffer data, int from, int to, int limit) {
            boolean inOrder = from >= start && from - end < READ_AHEAD;
            int length = Math.max(to - from, inOrder ? Math.min(READ_AHEAD, limit - from) : 0);
            return of(data.toArray(from, length), from);
        }
    }
}
