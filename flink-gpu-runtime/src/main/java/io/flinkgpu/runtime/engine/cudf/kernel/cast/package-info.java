/** The kernels for CAST, and for the functions that parse and format dates and times. */
@NullMarked
package io.flinkgpu.runtime.engine.cudf.kernel.cast;

import org.jspecify.annotations.NullMarked;
