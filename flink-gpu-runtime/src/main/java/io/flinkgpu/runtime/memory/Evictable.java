package io.flinkgpu.runtime.memory;

import org.apache.flink.annotation.Internal;

/**
 * Engine memory that may be dropped under pressure, because its owner can build it again. A join's
 * hash table is an example.
 */
@Internal
public interface Evictable {
    /**
     * Frees the memory unless it is in use, and says how much. Any thread calls it; never blocks.
     */
    long evict();
}
