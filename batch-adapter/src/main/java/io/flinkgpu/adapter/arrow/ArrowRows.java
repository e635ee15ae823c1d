package io.flinkgpu.adapter.arrow;

import static org.apache.flink.util.Preconditions.checkState;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * Selects the rows to copy from an Arrow vector: a range, or any rows in any order, with gaps for
 * NULLs.
 */
final class ArrowRows {
    /** In place of a row of the vector. */
    static final int NULL = -1;

    private final int from;
    private final int count;
    private final int @Nullable [] picked;

    private ArrowRows(int from, int count, int @Nullable [] picked) {
        this.from = from;
        this.count = count;
        this.picked = picked;
    }

    static ArrowRows range(int from, int count) {
        return new ArrowRows(from, count, null);
    }

    /** Takes over the array. */
    static ArrowRows of(int[] rows) {
        for (int i = 0; i < rows.length; i++) {
            if (rows[i] == NULL || rows[i] != rows[0] + i) {
                return new ArrowRows(0, rows.length, rows);
            }
        }
        return range(rows.length == 0 ? 0 : rows[0], rows.length);
    }

    int count() {
        return count;
    }

    boolean isRange() {
        return picked == null;
    }

    /** The vector's row at a position, or {@link #NULL}. */
    int get(int position) {
        return picked == null ? from + position : picked[position];
    }

    /** Replaces each row that is not {@link #NULL}. */
    ArrowRows map(IntUnaryOperator others) {
        int[] mapped = new int[count];
        Arrays.setAll(mapped, i -> get(i) == NULL ? NULL : others.applyAsInt(get(i)));
        return of(mapped);
    }

    /** The same rows, with a gap where the vector has a NULL. */
    ArrowRows withValuesIn(FieldVector vector) {
        boolean complete = true;
        for (int i = 0; i < count; i++) {
            checkState(get(i) < vector.getValueCount(), "A vector is shorter than its parent");
            complete &= get(i) == NULL || !vector.isNull(get(i));
        }
        return complete ? this : map(row -> vector.isNull(row) ? NULL : row);
    }
}
