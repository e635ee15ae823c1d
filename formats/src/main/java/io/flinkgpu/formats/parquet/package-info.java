/**
 * Scans Parquet files, and gives the same rows as Flink's Parquet format. This package plans the
 * scan, and its sub-packages do the work.
 */
@NullMarked
package io.flinkgpu.formats.parquet;

import org.jspecify.annotations.NullMarked;
