package io.flinkgpu.runtime.batch.row;

import io.flinkgpu.runtime.batch.ColumnTooLongException;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Writes the children of a nested column: the fields of rows, the elements of arrays, or the
 * entries of maps.
 */
final class ChildWriters implements AutoCloseable {
    private static final int FIRST_ELEMENTS = 16;

    private final LogicalTypeRoot root;
    private final List<ColumnWriter> writers;
    private final ArrayAsRow elements = new ArrayAsRow();
    private int expectedElements = FIRST_ELEMENTS;
    private int elementCapacity;

    ChildWriters(LogicalType type, BufferAllocator allocator) {
        this.root = type.getTypeRoot();
        this.writers =
                PhysicalType.childTypes(type).stream()
                        .map(child -> new ColumnWriter(child, allocator))
                        .toList();
    }

    /**
     * Writes a value that is not NULL, from this row of the children on, and gives the rows that it
     * took.
     */
    int write(int at, RowData row, int field) {
        if (root == LogicalTypeRoot.ROW) {
            RowData fields = row.getRow(field, writers.size());
            for (int i = 0; i < writers.size(); i++) {
                writers.get(i).write(at, fields, i);
            }
            return 1;
        }
        if (root == LogicalTypeRoot.ARRAY) {
            return writeElements(at, row.getArray(field), writers.get(0));
        }
        MapData map = row.getMap(field);
        List<ColumnWriter> entry = writers.get(0).children().writers;
        writeElements(at, map.keyArray(), entry.get(0));
        return writeElements(at, map.valueArray(), entry.get(1));
    }

    /** The same for a NULL, which gives a list no elements and a row NULL in each field. */
    int writeNull(int at) {
        if (root != LogicalTypeRoot.ROW) {
            return 0;
        }
        writers.forEach(writer -> writer.writeNull(at));
        return 1;
    }

    private int writeElements(int at, ArrayData array, ColumnWriter target) {
        int count = array.size();
        int needed = ColumnTooLongException.checkRows((long) at + count);
        if (needed > elementCapacity) {
            long wanted = Math.max(Math.max(needed, expectedElements), 2L * elementCapacity);
            int rows = (int) Math.min(wanted, Integer.MAX_VALUE);
            grow(rows);
            elementCapacity = rows;
        }
        elements.pointTo(array);
        for (int i = 0; i < count; i++) {
            target.write(at + i, elements, i);
        }
        return count;
    }

    void grow(int rows) {
        writers.forEach(writer -> writer.grow(rows));
    }

    void undo(int from) {
        writers.forEach(writer -> writer.undo(from));
    }

    long byteSize(int rows) {
        long bytes = 0;
        for (ColumnWriter writer : writers) {
            bytes += writer.byteSize(rows);
        }
        return bytes;
    }

    void prepareTake() {
        writers.forEach(ColumnWriter::prepareTake);
    }

    List<HostColumn> take(int rows) {
        expectedElements = ColumnWriter.withSlack(rows, FIRST_ELEMENTS);
        return writers.stream().map(writer -> writer.take(rows)).toList();
    }

    @Override
    public void close() {
        writers.forEach(ColumnWriter::close);
        elementCapacity = 0;
    }
}
