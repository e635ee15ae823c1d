/**
 * Fetches the wanted streams of ORC stripes into host memory, and assembles them into an in-memory
 * file that the GPU decodes in one call.
 */
@NullMarked
package io.flinkgpu.formats.orc.load;

import org.jspecify.annotations.NullMarked;
