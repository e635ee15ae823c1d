/**
 * SQL's scalar functions on the GPU. Each kernel gives exactly Flink's answer, or declines the rows
 * that it cannot do. This package lists all families, and holds those for numbers, logic and time.
 */
@NullMarked
package io.flinkgpu.runtime.engine.cudf.kernel;

import org.jspecify.annotations.NullMarked;
