/** Allocates pinned memory for the loader, and runs cuDF's file readers over it. */
@NullMarked
package io.flinkgpu.formats.loader.cudf;

import org.jspecify.annotations.NullMarked;
