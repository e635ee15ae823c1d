/**
 * Implements {@link io.flinkgpu.runtime.memory.TaskMemory}. It divides engine and host memory among
 * jobs and tasks, and decides which batches to spill when memory runs short.
 */
@NullMarked
package io.flinkgpu.runtime.memory.pool;

import org.jspecify.annotations.NullMarked;
