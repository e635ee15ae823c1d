package io.flinkgpu.runtime.batch;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * An immutable, reference-counted column in the memory of one engine. Any column may hold NULLs,
 * whatever its type declares.
 */
@Internal
public interface Column extends AutoCloseable {
    LogicalType type();

    int rowCount();

    /** The bytes that the column takes where it is now. */
    long byteSize();

    /** The bytes that a download takes in host memory, where timestamps may be twice as wide. */
    default long hostByteSize() {
        return byteSize();
    }

    /** Returns one more reference to the same data, which the caller closes. */
    Column retain();

    /** Drops one reference. */
    @Override
    void close();
}
