/**
 * Reorders the inner, semi and anti joins of Flink's logical plan by their estimated cost. This
 * package takes the joins apart and puts them together again, and {@code search} chooses the order.
 * Start with {@link io.flinkgpu.planner.ordering.JoinOrdering}.
 */
@NullMarked
package io.flinkgpu.planner.ordering;

import org.jspecify.annotations.NullMarked;
