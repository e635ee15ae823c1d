/**
 * The steps that filter and project. They evaluate expressions with the GPU's kernels where they
 * can, and with Flink's generated code on the CPU where they cannot.
 */
@NullMarked
package io.flinkgpu.runtime.calc;

import org.jspecify.annotations.NullMarked;
