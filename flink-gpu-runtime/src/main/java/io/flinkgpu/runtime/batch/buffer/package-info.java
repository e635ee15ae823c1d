/**
 * The off-heap buffers under host columns: checked access to them, their allocation, and the count
 * of their bytes.
 */
@NullMarked
package io.flinkgpu.runtime.batch.buffer;

import org.jspecify.annotations.NullMarked;
