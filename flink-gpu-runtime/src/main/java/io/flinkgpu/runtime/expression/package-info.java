/**
 * Scalar expressions as the planner hands them to the runtime: a tree for the GPU's kernels,
 * together with Flink's generated code for the CPU.
 */
@NullMarked
package io.flinkgpu.runtime.expression;

import org.jspecify.annotations.NullMarked;
