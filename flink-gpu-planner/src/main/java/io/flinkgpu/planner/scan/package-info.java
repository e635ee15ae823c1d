/** Recognizes the tables that the plugin can read and write, and plans their scans and sinks. */
@NullMarked
package io.flinkgpu.planner.scan;

import org.jspecify.annotations.NullMarked;
