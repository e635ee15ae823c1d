/** Searches tables of transitions with cuDF. */
@NullMarked
package io.flinkgpu.runtime.time.cudf;

import org.jspecify.annotations.NullMarked;
