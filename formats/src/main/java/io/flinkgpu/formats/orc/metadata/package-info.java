/**
 * Reads the footers of an ORC file and of its stripes, and matches the columns that a table
 * declares with those that the file stores.
 */
@NullMarked
package io.flinkgpu.formats.orc.metadata;

import org.jspecify.annotations.NullMarked;
