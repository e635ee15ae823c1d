package io.flinkgpu.cli;

import java.util.Optional;

/**
 * The CUDA version of this machine's NVIDIA driver, which bin/flink-gpu detects and passes in a
 * system property.
 */
final class NvidiaDriver {
    private NvidiaDriver() {}

    /** The newest major CUDA version that it supports; nothing without a driver. */
    static Optional<Integer> cuda() {
        return Optional.ofNullable(Integer.getInteger("flinkgpu.cuda"));
    }
}
