/**
 * Lets {@code flink-gpu explain} plan a statement over tables and partitions that earlier
 * statements of its script have yet to write. A job's planner has no stand-ins.
 */
@NullMarked
package io.flinkgpu.planner.preview;

import org.jspecify.annotations.NullMarked;
