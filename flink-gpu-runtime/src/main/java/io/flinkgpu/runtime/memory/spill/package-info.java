/** Stores spilled batches in host memory and in temporary files. */
@NullMarked
package io.flinkgpu.runtime.memory.spill;

import org.jspecify.annotations.NullMarked;
