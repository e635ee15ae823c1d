/**
 * Reads and writes the files of tables: Parquet, ORC, CSV, JSON lines and Arrow.
 *
 * <p>To follow a scan, start at {@code source.ScanPlan}. A {@code table} lists the files, the
 * package of their format says which bytes are needed, and the {@code loader} fetches and decodes
 * them. Rows that the GPU cannot decode exactly as Flink would go to Flink's own reader, in {@code
 * fallback}. To follow a write, start at {@code sink.SinkPlan}.
 */
@NullMarked
package io.flinkgpu.formats;

import org.jspecify.annotations.NullMarked;
