/**
 * The kernels for functions on text: string functions, patterns, splitting, hashes and encodings.
 */
@NullMarked
package io.flinkgpu.runtime.engine.cudf.kernel.text;

import org.jspecify.annotations.NullMarked;
