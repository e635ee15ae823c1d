package io.flinkgpu.runtime.batch;

import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.flink.annotation.Internal;

/**
 * Thrown when a column would hold more rows or string bytes than 32-bit offsets can address. It
 * counts as a failed allocation, because the remedy is the same: a smaller batch.
 */
@Internal
public final class ColumnTooLongException extends OutOfMemoryException {
    private static final long serialVersionUID = 1L;

    private ColumnTooLongException(long count, String unit) {
        super(
                "A column of %d %s passes the limit of %d. Lower table.gpu.batch-size."
                        .formatted(count, unit, Integer.MAX_VALUE));
    }

    /** The number of rows, if a column can hold that many. */
    public static int checkRows(long rows) {
        return check(rows, "rows");
    }

    /** The number of string bytes, if a column can hold that many. */
    public static int checkBytes(long bytes) {
        return check(bytes, "string bytes");
    }

    private static int check(long count, String unit) {
        if (count > Integer.MAX_VALUE) {
            throw new ColumnTooLongException(count, unit);
        }
        return (int) count;
    }
}
