package io.flinkgpu.runtime.engine.cudf;

import ai.rapids.cudf.ColumnVector;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.math.BigInteger;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** A column in device memory. Its references are those of its cuDF vector. */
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

    /** Takes over a vector of the type {@link CudfTypes#of}, and closes one of any other type. */
    public static CudfColumn wrap(LogicalType type, ColumnVector vector) {
        if (!PhysicalType.canHold(type) || !CudfTypes.holds(vector, type)) {
            vector.close();
            throw new IllegalArgumentException(
                    "A cuDF column of " + vector.getType() + " cannot hold " + type);
        }
        return new CudfColumn(type, vector);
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
