/** Keeps the rows of two runs on disk and finds those that differ, in bounded memory. */
@NullMarked
package io.flinkgpu.cli.compare.rows;

import org.jspecify.annotations.NullMarked;
