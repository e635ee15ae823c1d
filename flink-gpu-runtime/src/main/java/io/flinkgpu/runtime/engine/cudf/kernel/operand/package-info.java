/**
 * Typed wrappers around a kernel's values, such as numbers, text and dates, with the operations
 * that several families of kernels share.
 */
@NullMarked
package io.flinkgpu.runtime.engine.cudf.kernel.operand;

import org.jspecify.annotations.NullMarked;
