/** The kernels for the JSON functions, with a JSON parser and writer that work on whole columns. */
@NullMarked
package io.flinkgpu.runtime.engine.cudf.kernel.json;

import org.jspecify.annotations.NullMarked;
