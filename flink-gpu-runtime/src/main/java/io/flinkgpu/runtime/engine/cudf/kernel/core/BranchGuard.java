package io.flinkgpu.runtime.engine.cudf.kernel.core;

import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Tells in which rows Flink would evaluate a branch of a CASE, AND or OR: those rows of the outer
 * guard in which {@code condition IS truth} equals {@code expected}. Kernels compute every row
 * regardless, and use the guard only to avoid declining rows that Flink would skip.
 */
@Internal
public record BranchGuard(
        @Nullable BranchGuard outer, Value condition, boolean truth, boolean expected) {}
