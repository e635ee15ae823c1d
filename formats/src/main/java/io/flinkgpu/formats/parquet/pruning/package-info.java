/**
 * Skips the row groups and pages of a Parquet file that cannot hold a wanted row, according to
 * statistics, dictionaries, page indexes and Bloom filters.
 */
@NullMarked
package io.flinkgpu.formats.parquet.pruning;

import org.jspecify.annotations.NullMarked;
