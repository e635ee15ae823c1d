/**
 * The plugin's own query plan: immutable {@link io.flinkgpu.planner.plan.PlanNode} records, and the
 * properties that they declare. Nothing here refers to Calcite or to Flink's planner.
 */
@NullMarked
package io.flinkgpu.planner.plan;

import org.jspecify.annotations.NullMarked;
