/**
 * Columns and batches, their layout in host memory, and the format in which they are spilled and
 * sent.
 */
@NullMarked
package io.flinkgpu.runtime.batch;

import org.jspecify.annotations.NullMarked;
