/**
 * Flink's batch planner with the plugin's additions. A statement goes through these packages:
 * {@code ordering} chooses the join order inside Flink's optimizer, {@code adapter} has the {@code
 * rule}s translate the result into our own {@code plan}, {@code pass} rewrites that, and {@code
 * stage} fuses it into Flink operators.
 */
@NullMarked
package io.flinkgpu.planner;

import org.jspecify.annotations.NullMarked;
