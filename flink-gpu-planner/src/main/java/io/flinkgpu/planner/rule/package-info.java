/**
 * One rule for each kind of Flink's physical nodes. A rule says why its node has to stay on Flink,
 * or translates it into a node of the plugin's own plan. {@link io.flinkgpu.planner.rule.Rules}
 * lists them.
 */
@NullMarked
package io.flinkgpu.planner.rule;

import org.jspecify.annotations.NullMarked;
