/**
 * The step for OVER windows. Every window function is computed as a reduction over a frame of
 * sorted rows.
 */
@NullMarked
package io.flinkgpu.runtime.window;

import org.jspecify.annotations.NullMarked;
