/**
 * Estimates a job's time on a GPU from one run on stock Flink, for {@code sql --assess}. The
 * benchmarks record the same measurements, from which the model is calibrated and its error found.
 */
@NullMarked
package io.flinkgpu.benchmarks.estimate;

import org.jspecify.annotations.NullMarked;
