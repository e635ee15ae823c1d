/**
 * The plugin's own query plan: a graph of immutable {@link io.flinkgpu.planner.plan.PlanNode}
 * records. That interface is sealed, so every kind of node is in this package. The sub-packages
 * hold the values that nodes are made of. Nothing here refers to Calcite or to Flink's planner.
 */
@NullMarked
package io.flinkgpu.planner.plan;

import org.jspecify.annotations.NullMarked;
