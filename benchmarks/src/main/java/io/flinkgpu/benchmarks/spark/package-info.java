/**
 * Runs a benchmark's queries on spark-rapids, in a process of its own, to compare the plugin with
 * it.
 */
@NullMarked
package io.flinkgpu.benchmarks.spark;

import org.jspecify.annotations.NullMarked;
