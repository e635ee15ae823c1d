/** Keeps a benchmark's tables in Paimon or Iceberg, and times writing and merging them. */
@NullMarked
package io.flinkgpu.benchmarks.lakehouse;

import org.jspecify.annotations.NullMarked;
