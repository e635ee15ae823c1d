/** How Flink's readers and writers of Parquet and ORC move timestamps between time zones. */
@NullMarked
package io.flinkgpu.formats.time;

import org.jspecify.annotations.NullMarked;
