package io.flinkgpu.runtime.engine.cudf.kernel.core;

import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The rows for which Flink evaluates a part of a CASE, AND or OR: those of the outer guard where
 * {@code condition IS truth} comes out as {@code expected}. Kernels compute all rows, and consult
 * this only before they decline.
 */
@Internal
public record BranchGuard(
        @Nullable BranchGuard outer, Value condition, boolean truth, boolean expected) {}
