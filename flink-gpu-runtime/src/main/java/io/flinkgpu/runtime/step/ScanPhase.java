package io.flinkgpu.runtime.step;

import org.apache.flink.annotation.Internal;

/**
 * The phases into which a scan's time is divided for its metrics. The phases do not overlap, and
 * none includes queueing for the engine.
 */
@Internal
public enum ScanPhase {
    /** The task waits for the bytes of a file. */
    READ_WAIT,
    /** The task waits for, or does, work on the CPU, such as checks and decompression. */
    PREPARE,
    /** The bytes go from the host to the device. */
    COPY,
    /** The engine's reader turns the bytes into columns. */
    DECODE
}
