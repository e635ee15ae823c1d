/**
 * Columns in device memory, their cuDF types, and the basic operations on them that the rest of the
 * GPU code is built from.
 */
@NullMarked
package io.flinkgpu.runtime.engine.cudf.column;

import org.jspecify.annotations.NullMarked;
