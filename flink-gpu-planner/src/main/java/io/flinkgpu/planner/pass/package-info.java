/**
 * The passes that rewrite the plugin's own plan, one class each. {@link
 * io.flinkgpu.planner.pass.Passes} lists them in the order in which they run. None refers to
 * Calcite or to Flink's planner.
 */
@NullMarked
package io.flinkgpu.planner.pass;

import org.jspecify.annotations.NullMarked;
