/** Generates the tables of a benchmark as Parquet files, and reuses them in later runs. */
@NullMarked
package io.flinkgpu.benchmarks.data;

import org.jspecify.annotations.NullMarked;
