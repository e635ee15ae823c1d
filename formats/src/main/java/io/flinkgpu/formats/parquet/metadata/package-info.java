/**
 * Reads a Parquet file's footer and page indexes, and matches the columns that a table declares
 * with those that the file stores.
 */
@NullMarked
package io.flinkgpu.formats.parquet.metadata;

import org.jspecify.annotations.NullMarked;
