package io.flinkgpu.runtime.engine.cudf.column;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.cudf.device.NativeMemory;
import java.math.BigInteger;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * A column in device memory. Its references are those of its cuDF vector.
 *
 * <p>A column of timestamps is <em>narrow</em>, an INT64, if all its nanoseconds fit 64 bits, as
 * they do from 1678 to 2261. So two batches of one table may differ in width, and code that needs
 * them to agree calls {@link Workspace#wide}. Timestamps inside nested values are never narrow.
 */
@Internal
public final class CudfColumn implements Column {
    private final LogicalType type;
    private final ColumnVector vector;
    private volatile long byteSize = -1;
    private volatile @Nullable BigInteger magnitude;

    private CudfColumn(LogicalType type, ColumnVector vector) {
        this.type = type;
        this.vector = vector;
    }

    /**
     * Takes over a vector of the type {@link CudfTypes#of} or of narrow timestamps, and closes one
     * of any other type.
     */
    public static CudfColumn wrap(LogicalType type, ColumnVector vector) {
        if (!PhysicalType.canHold(type)
                || !(CudfTypes.holds(vector, type) || isNarrow(type, vector))) {
            vector.close();
            throw new IllegalArgumentException(
                    "A cuDF column of " + vector.getType() + " cannot hold " + type);
        }
        return new CudfColumn(type, vector);
    }

    public static boolean isNarrow(LogicalType type, ColumnView values) {
        return type.is(LogicalTypeFamily.TIMESTAMP) && values.getType().equals(DType.INT64);
    }

    /** Borrowed: valid until the column is closed. */
    public static ColumnVector vector(Column column) {
        if (column instanceof CudfColumn onDevice) {
            return onDevice.vector;
        }
        throw new IllegalArgumentException(
                "The column of " + column.type() + " is not in device memory");
    }

    @Override
    public LogicalType type() {
        return type;
    }

    @Override
    public int rowCount() {
        return (int) vector.getRowCount();
    }

    /** Remembered, since cuDF reads the size of a string column from the device. */
    @Override
    public long byteSize() {
        if (byteSize < 0) {
            byteSize = vector.getDeviceMemorySize();
        }
        return byteSize;
    }

    @Override
    public long hostByteSize() {
        return byteSize() + (isNarrow(type, vector) ? Long.BYTES * vector.getRowCount() : 0);
    }

    /** {@link Workspace#magnitude}, measured once for all the kernels and sums that read this. */
    public BigInteger magnitude() {
        BigInteger known = magnitude;
        if (known == null) {
            try (Workspace work = new Workspace()) {
                known = work.magnitude(vector);
            }
            magnitude = known;
        }
        return known;
    }

    @Override
    public CudfColumn retain() {
        vector.incRefCount();
        return this;
    }

    @Override
    public void close() {
        NativeMemory.free(vector);
    }
}
