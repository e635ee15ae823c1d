package io.flinkgpu.cli;

import java.util.Optional;

/** What bin/flink-gpu has found out about the NVIDIA driver. */
final class NvidiaDriver {
    private NvidiaDriver() {}

    /** The newest major CUDA version that it supports; nothing without a driver. */
    static Optional<Integer> cuda() {
        return Optional.ofNullable(Integer.getInteger("flinkgpu.cuda"));
    }
}
