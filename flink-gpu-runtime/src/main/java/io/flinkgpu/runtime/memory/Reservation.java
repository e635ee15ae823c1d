package io.flinkgpu.runtime.memory;

import org.apache.flink.annotation.Internal;

/**
 * A claim on memory, or a registration, that lasts until it is closed. Any thread may close it, any
 * number of times.
 */
@Internal
public interface Reservation extends AutoCloseable {
    @Override
    void close();
}
