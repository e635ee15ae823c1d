package io.flinkgpu.runtime.memory;

import org.apache.flink.annotation.Internal;

/**
 * Counts the spilling and the retries that a lack of memory has caused.
 *
 * @param spilledBytes bytes that left the engine to make room
 * @param diskBytes bytes written to spill files
 * @param retries how often work ran again after an allocation failed
 * @param hostRows rows that the CPU worked on because the device had no room
 */
@Internal
public record MemoryTotals(long spilledBytes, long diskBytes, long retries, long hostRows) {
    public static final MemoryTotals ZERO = new MemoryTotals(0, 0, 0, 0);

    public MemoryTotals plus(MemoryTotals other) {
        return new MemoryTotals(
                spilledBytes + other.spilledBytes,
                diskBytes + other.diskBytes,
                retries + other.retries,
                hostRows + other.hostRows);
    }
}
