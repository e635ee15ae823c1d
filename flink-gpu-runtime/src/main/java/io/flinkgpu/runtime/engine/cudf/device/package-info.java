/**
 * The GPU itself: opening it, its memory pools, and recovering from kernels that never end. A
 * process has one of each, because CUDA and cuDF keep them in native global state.
 */
@NullMarked
package io.flinkgpu.runtime.engine.cudf.device;

import org.jspecify.annotations.NullMarked;
