/**
 * The Flink operators that run a stage, which is the pipeline of steps between two exchanges, and
 * the metrics that they report.
 */
@NullMarked
package io.flinkgpu.runtime.stage;

import org.jspecify.annotations.NullMarked;
