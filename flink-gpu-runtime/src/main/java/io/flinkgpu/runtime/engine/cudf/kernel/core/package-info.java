/**
 * The interpreter that runs kernels over an expression tree, and the types that every kernel is
 * written against.
 */
@NullMarked
package io.flinkgpu.runtime.engine.cudf.kernel.core;

import org.jspecify.annotations.NullMarked;
