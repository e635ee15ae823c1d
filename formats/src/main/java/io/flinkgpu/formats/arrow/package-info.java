/**
 * Reads and writes Arrow IPC files: as rows for Flink's own operators, and as batches for the
 * plugin's scans and sinks.
 */
@NullMarked
package io.flinkgpu.formats.arrow;

import org.jspecify.annotations.NullMarked;
