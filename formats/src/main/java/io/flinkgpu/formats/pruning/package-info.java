/**
 * Decides from statistics, such as the least and greatest value of a column, whether a block of a
 * file can hold a row that passes a filter. Parquet and ORC share this logic.
 */
@NullMarked
package io.flinkgpu.formats.pruning;

import org.jspecify.annotations.NullMarked;
