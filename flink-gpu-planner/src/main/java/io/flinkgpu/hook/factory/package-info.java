/** The hook for each of the two ways in which Flink's planner is packaged. */
@NullMarked
package io.flinkgpu.hook.factory;

import org.jspecify.annotations.NullMarked;
