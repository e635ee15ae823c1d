/**
 * Fetches the wanted column chunks of Parquet row groups into host memory, and assembles them into
 * an in-memory file that the GPU decodes in one call.
 */
@NullMarked
package io.flinkgpu.formats.parquet.load;

import org.jspecify.annotations.NullMarked;
