package io.flinkgpu.runtime.batch;

import static org.apache.flink.util.Preconditions.checkArgument;
import static org.apache.flink.util.Preconditions.checkState;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * A run of rows held as columns, which is the unit that steps pass to each other. All columns have
 * the same length, and there may be none. A batch owns one reference to each.
 */
@Internal
public final class Batch implements AutoCloseable {
    private final List<Column> columns;
    private final int rowCount;
    private boolean closed;

    /** Takes over the caller's references. */
    public Batch(List<? extends Column> columns, int rowCount) {
        this.columns = List.copyOf(columns);
        this.rowCount = rowCount;
        for (Column column : this.columns) {
            checkArgument(column.rowCount() == rowCount, "The columns differ in length");
        }
    }

    /** Takes over the caller's reference. */
    public static Batch of(Column column) {
        return new Batch(List.of(column), column.rowCount());
    }

    /** Makes each column in turn, and closes those made so far if one fails. */
    public static Batch build(int columnCount, int rowCount, IntFunction<? extends Column> maker) {
        List<Column> made = new ArrayList<>(columnCount);
        try {
            for (int i = 0; i < columnCount; i++) {
                made.add(maker.apply(i));
            }
            return new Batch(made, rowCount);
        } catch (RuntimeException | Error e) {
            made.forEach(Column::close);
            throw e;
        }
    }

    public int rowCount() {
        return rowCount;
    }

    public int columnCount() {
        return columns.size();
    }

    /** Borrowed: valid until this batch is closed. */
    public Column column(int index) {
        return columns().get(index);
    }

    /** Borrowed: valid until this batch is closed. */
    public List<Column> columns() {
        checkState(!closed, "The batch is closed");
        return columns;
    }

    public List<LogicalType> types() {
        return columns.stream().map(Column::type).toList();
    }

    public long byteSize() {
        return columns().stream().mapToLong(Column::byteSize).sum();
    }

    /** The bytes that a download takes. Use it, not {@link #byteSize}, to budget host memory. */
    public long hostByteSize() {
        return columns().stream().mapToLong(Column::hostByteSize).sum();
    }

    /** A new batch over the same data, which the caller closes. */
    public Batch retain() {
        return build(columnCount(), rowCount, i -> column(i).retain());
    }

    /** A new batch over some of the columns, which the caller closes. */
    public Batch select(int... indices) {
        return build(indices.length, rowCount, i -> column(indices[i]).retain());
    }

    /** A new batch over these columns and then the other's, which the caller closes. */
    public Batch withColumnsOf(Batch other) {
        int own = columnCount();
        return build(
                own + other.columnCount(),
                rowCount,
                i -> (i < own ? column(i) : other.column(i - own)).retain());
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            columns.forEach(Column::close);
        }
    }
}
