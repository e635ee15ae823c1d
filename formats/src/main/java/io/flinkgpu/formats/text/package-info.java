/**
 * Scans CSV and JSON lines.
 *
 * <p>cuDF accepts much that Flink refuses, and reads some values differently. So the CPU checks
 * every row before the GPU sees it. A row is <em>plain</em> if both would read it alike, and
 * <em>odd</em> otherwise. Flink's own reader takes the odd rows.
 */
@NullMarked
package io.flinkgpu.formats.text;

import org.jspecify.annotations.NullMarked;
