/**
 * Runs a scan inside a Flink job. A Flink source divides the files into splits and hands them to
 * tasks, and the first step of each task's stage reads them. Nothing here depends on the file
 * format.
 */
@NullMarked
package io.flinkgpu.formats.source;

import org.jspecify.annotations.NullMarked;
