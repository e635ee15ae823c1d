/**
 * The planner's use of private fields and of Calcite's shaded Guava. These classes see Calcite, so
 * they are loaded together with {@code io.flinkgpu.planner}, and only that package may use them.
 */
@NullMarked
package io.flinkgpu.compat.planner;

import org.jspecify.annotations.NullMarked;
