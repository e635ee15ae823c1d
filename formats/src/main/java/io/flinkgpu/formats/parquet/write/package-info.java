/**
 * Rewrites the Parquet files that cuDF encodes, so that they have the schema and the page checksums
 * that Flink's own writer would give them.
 */
@NullMarked
package io.flinkgpu.formats.parquet.write;

import org.jspecify.annotations.NullMarked;
