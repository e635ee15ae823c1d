/**
 * Scans ORC files, and gives the same rows as Flink's ORC format. This package plans the scan and
 * skips stripes, and its sub-packages do the reading.
 */
@NullMarked
package io.flinkgpu.formats.orc;

import org.jspecify.annotations.NullMarked;
