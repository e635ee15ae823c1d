/**
 * Describes the plugin's own plan for EXPLAIN. Nothing here refers to Calcite or to Flink's
 * planner.
 */
@NullMarked
package io.flinkgpu.planner.explain;

import org.jspecify.annotations.NullMarked;
