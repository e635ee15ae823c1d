/**
 * Scans ORC files. A GPU decodes files in memory that hold only the wanted streams of some stripes.
 */
@NullMarked
package io.flinkgpu.formats.orc;

import org.jspecify.annotations.NullMarked;
