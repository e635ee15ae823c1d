/**
 * Brings the bytes of files into batches, for every format: reading ahead, host memory, the size of
 * batches, and what happens when decoding fails. A {@link io.flinkgpu.formats.loader.Format} says
 * which bytes to fetch and how to prepare and decode them.
 */
@NullMarked
package io.flinkgpu.formats.loader;

import org.jspecify.annotations.NullMarked;
