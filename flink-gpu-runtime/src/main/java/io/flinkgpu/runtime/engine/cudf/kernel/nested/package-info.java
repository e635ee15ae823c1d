/** The kernels that build rows, arrays and maps, look into them and compare them. */
@NullMarked
package io.flinkgpu.runtime.engine.cudf.kernel.nested;

import org.jspecify.annotations.NullMarked;
