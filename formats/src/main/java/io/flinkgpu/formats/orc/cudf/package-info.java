/** Decodes in-memory ORC files with cuDF. */
@NullMarked
package io.flinkgpu.formats.orc.cudf;

import org.jspecify.annotations.NullMarked;
