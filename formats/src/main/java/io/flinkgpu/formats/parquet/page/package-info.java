/** Parses, validates and decompresses the pages of a Parquet column chunk on the CPU. */
@NullMarked
package io.flinkgpu.formats.parquet.page;

import org.jspecify.annotations.NullMarked;
