/** Counts the rows that Flink's own sinks get, for tools that report them. */
@NullMarked
package io.flinkgpu.planner.count;

import org.jspecify.annotations.NullMarked;
