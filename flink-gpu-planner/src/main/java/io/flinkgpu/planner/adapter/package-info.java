/**
 * The two ends of the plugin's own plan: it is translated from Flink's physical nodes here, and
 * turned back into nodes that Flink can explain and run.
 */
@NullMarked
package io.flinkgpu.planner.adapter;

import org.jspecify.annotations.NullMarked;
