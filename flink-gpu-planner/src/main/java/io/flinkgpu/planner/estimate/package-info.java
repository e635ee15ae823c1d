/**
 * Estimates of rows and columns, as plain values. The package {@code statistics} derives them from
 * Flink's plan, and the passes read them. Nothing here refers to Calcite or to Flink's planner.
 */
@NullMarked
package io.flinkgpu.planner.estimate;

import org.jspecify.annotations.NullMarked;
