/** Converts the timestamps of files with cuDF. */
@NullMarked
package io.flinkgpu.formats.time.cudf;

import org.jspecify.annotations.NullMarked;
