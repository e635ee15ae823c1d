/**
 * Decodes Parquet row groups on the CPU with Flink's own column readers. That happens where there
 * is no GPU, and for row groups that the GPU would not decode exactly as Flink does.
 */
@NullMarked
package io.flinkgpu.formats.parquet.fallback;

import org.jspecify.annotations.NullMarked;
