/**
 * Reproduces how Flink's Parquet and ORC formats move timestamps between time zones when they read
 * and write.
 */
@NullMarked
package io.flinkgpu.formats.time;

import org.jspecify.annotations.NullMarked;
