/** Pinned memory for the loader, and the way from there into cuDF's readers. */
@NullMarked
package io.flinkgpu.formats.loader.cudf;

import org.jspecify.annotations.NullMarked;
