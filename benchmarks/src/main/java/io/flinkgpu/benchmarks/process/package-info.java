/**
 * Runs a benchmark on a Flink cluster whose JobManager and TaskManagers are separate processes on
 * this machine.
 */
@NullMarked
package io.flinkgpu.benchmarks.process;

import org.jspecify.annotations.NullMarked;
