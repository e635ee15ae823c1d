/** Converts between Flink's rows and columns in host memory, in both directions. */
@NullMarked
package io.flinkgpu.runtime.batch.row;

import org.jspecify.annotations.NullMarked;
