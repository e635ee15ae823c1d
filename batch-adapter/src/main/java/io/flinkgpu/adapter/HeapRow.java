package io.flinkgpu.adapter;

import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.row.AbstractColumnRow;
import io.flinkgpu.runtime.batch.row.Int128Values;
import io.flinkgpu.runtime.batch.row.NestedValueReader;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * The row that the plugin emits to Flink's operators. It is a cursor over a window of rows that
 * were copied to the heap. It knows no native address, so code that keeps it too long, or reads it
 * on another thread, sees other rows and never freed memory. The values that it hands out never
 * change.
 */
final class HeapRow extends AbstractColumnRow {
    static final int WINDOW_ROWS = 512;

    private final Window[] windows;
    private int row;

    HeapRow(List<PhysicalType> types) {
        this.windows = types.stream().map(Window::new).toArray(Window[]::new);
    }

    /** Copies up to {@link #WINDOW_ROWS} rows. */
    void load(ColumnReader[] columns, @Nullable NestedValueReader[] nested, int first, int count) {
        for (int i = 0; i < windows.length; i++) {
            windows[i].load(columns[i], nested[i], first, count);
        }
    }

    /** Moves within the window, and undoes any change of kind that a consumer made. */
    void moveTo(int index) {
        row = index;
        setRowKind(RowKind.INSERT);
    }

    @Override
    public int getArity() {
        return windows.length;
    }

    @Override
    public boolean isNullAt(int field) {
        Window window = windows[field];
        return window.nullable && window.nulls[row];
    }

    @Override
    public byte getByte(int field) {
        return (byte) getLong(field);
    }

    @Override
    public short getShort(int field) {
        return (short) getLong(field);
    }

    @Override
    public int getInt(int field) {
        return (int) getLong(field);
    }

    @Override
    public long getLong(int field) {
        return windows[field].lows[row];
    }

    @Override
    public @Nullable DecimalData getDecimal(int field, int precision, int scale) {
        long low = getLong(field);
        long[] highs = windows[field].highs;
        long high = highs.length == 0 ? low >> (Long.SIZE - 1) : highs[row];
        return Int128Values.decimal(low, high, precision, scale);
    }

    @Override
    public TimestampData getTimestamp(int field, int precision) {
        return Int128Values.timestamp(getLong(field), windows[field].highs[row]);
    }

    @Override
    public StringData getString(int field) {
        Window window = windows[field];
        int start = window.starts[row];
        return BinaryStringData.fromAddress(window.strings, start, window.starts[row + 1] - start);
    }

    @Override
    public byte[] getBinary(int field) {
        Window window = windows[field];
        return Arrays.copyOfRange(
                window.strings[0].getArray(), window.starts[row], window.starts[row + 1]);
    }

    @Override
    protected @Nullable Object nestedValue(int field) {
        @Nullable Object[] values = windows[field].values;
        return values.length == 0 ? null : values[row];
    }

    /** One column's part of the window. Arrays that its type has no use for are empty. */
    private static final class Window {
        private final boolean[] nulls = new boolean[WINDOW_ROWS];
        private final long[] lows;
        private final long[] highs;
        private final int[] starts;
        private final @Nullable Object[] values;
        private MemorySegment[] strings = {};
        private boolean nullable;

        Window(PhysicalType type) {
            boolean nested = type == PhysicalType.LIST || type == PhysicalType.STRUCT;
            this.values = new Object[nested ? WINDOW_ROWS : 0];
            this.lows = new long[type.width() == 0 ? 0 : WINDOW_ROWS];
            this.highs = new long[type == PhysicalType.INT128 ? WINDOW_ROWS : 0];
            this.starts = new int[type == PhysicalType.BYTES ? WINDOW_ROWS + 1 : 0];
        }

        void load(ColumnReader column, @Nullable NestedValueReader nested, int first, int count) {
            nullable = column.mayHaveNulls();
            for (int i = 0; nullable && i < count; i++) {
                nulls[i] = column.isNull(first + i);
            }
            if (nested != null) {
                for (int i = 0; i < count; i++) {
                    values[i] = column.isNull(first + i) ? null : nested.get(first + i);
                }
                return;
            }
            if (starts.length > 0) {
                loadStrings(column, first, count);
                return;
            }
            for (int i = 0; i < count; i++) {
                lows[i] = column.low(first + i);
            }
            for (int i = 0; highs.length > 0 && i < count; i++) {
                highs[i] = column.high(first + i);
            }
        }

        /** The bytes go to a new array each time, since the strings handed out point into it. */
        private void loadStrings(ColumnReader column, int first, int count) {
            int base = column.start(first);
            for (int i = 0; i <= count; i++) {
                starts[i] = column.start(first + i) - base;
            }
            byte[] bytes = column.data().toArray(base, starts[count]);
            strings = new MemorySegment[] {MemorySegmentFactory.wrap(bytes)};
        }
    }
}
