/**
 * Turns the nodes of a finished plan into steps, and fuses those between two exchanges into one
 * Flink operator. Nothing here refers to Calcite or to Flink's planner.
 */
@NullMarked
package io.flinkgpu.planner.stage;

import org.jspecify.annotations.NullMarked;
