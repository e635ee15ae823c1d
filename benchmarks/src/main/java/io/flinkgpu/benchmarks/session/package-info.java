/**
 * Starts the embedded Flink cluster of the command and the benchmarks, and finds out where its jobs
 * ran and why they failed.
 */
@NullMarked
package io.flinkgpu.benchmarks.session;

import org.jspecify.annotations.NullMarked;
