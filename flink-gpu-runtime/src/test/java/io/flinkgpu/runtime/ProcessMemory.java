package io.flinkgpu.runtime;

import io.flinkgpu.runtime.memory.pool.MemoryPool;

/** Tells tests of other packages what this JVM's engines have done. */
public final class ProcessMemory {
    private ProcessMemory() {}

    public static long bytesSpilledToDisk() {
        return Engines.ifStarted().stream()
                .flatMap(Engines::pools)
                .map(MemoryPool::totals)
                .mapToLong(totals -> totals.diskBytes())
                .sum();
    }
}
