/**
 * Analyses and rewrites a query before it is optimized, so that {@code flink-gpu sql --compare} can
 * tell a wrong answer from another correct one. No job that the plugin plans depends on it.
 */
@NullMarked
package io.flinkgpu.planner.logical;

import org.jspecify.annotations.NullMarked;
