package io.flinkgpu.runtime.engine.host;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import io.flinkgpu.runtime.engine.host.key.NormalizedKeys;
import java.util.Arrays;
import org.apache.arrow.memory.BufferAllocator;

/** Finds the boundaries of window frames on the CPU, by walking two sorted batches side by side. */
final class BoundarySearch {
    private final SortKey[] keys;
    private final long shift;
    private final ColumnReader[] source;
    private final ColumnReader[] rows;

    private BoundarySearch(Batch source, Batch rows, FrameBoundary boundary) {
        this.keys = boundary.keys().toArray(SortKey[]::new);
        this.shift = boundary.shift();
        this.source = readers(source, keys);
        this.rows = readers(rows, keys);
    }

    private static ColumnReader[] readers(Batch batch, SortKey[] keys) {
        return Arrays.stream(keys)
                .map(key -> new ColumnReader(batch.column(key.column())))
                .toArray(ColumnReader[]::new);
    }

    static Column find(
            BufferAllocator allocator, Batch source, Batch rows, FrameBoundary boundary) {
        BoundarySearch locator = new BoundarySearch(source, rows, boundary);
        int passedBelow = boundary.after() ? 1 : 0;
        try (ColumnBuilder result =
                new ColumnBuilder(allocator, ColumnBuilder.ROW_NUMBER, rows.rowCount())) {
            RawBuffer places = result.allocateValues();
            int place = 0;
            for (int row = 0; row < rows.rowCount(); row++) {
                while (place < source.rowCount() && locator.compare(place, row) < passedBelow) {
                    place++;
                }
                places.putInt(row, place);
            }
            return result.build();
        }
    }

    private int compare(int sourceRow, int row) {
        for (int i = 0; i < keys.length; i++) {
            boolean sourceIsNull = source[i].isNull(sourceRow);
            if (sourceIsNull != rows[i].isNull(row)) {
                return sourceIsNull == keys[i].nullsFirst() ? -1 : 1;
            }
            if (!sourceIsNull) {
                int order =
                        shift != 0 && i == keys.length - 1
                                ? compareShifted(source[i], sourceRow, rows[i], row)
                                : NormalizedKeys.compare(source[i], sourceRow, rows[i], row);
                if (order != 0) {
                    return keys[i].ascending() ? order : -order;
                }
            }
        }
        return 0;
    }

    private int compareShifted(ColumnReader fixed, int fixedRow, ColumnReader moved, int movedRow) {
        long low = moved.low(movedRow) + shift;
        long carry = Long.compareUnsigned(low, shift) < 0 ? 1 : 0;
        long high = moved.high(movedRow) + (shift >> (Long.SIZE - 1)) + carry;
        return fixed.high(fixedRow) == high
                ? Long.compareUnsigned(fixed.low(fixedRow), low)
                : Long.compare(fixed.high(fixedRow), high);
    }
}
