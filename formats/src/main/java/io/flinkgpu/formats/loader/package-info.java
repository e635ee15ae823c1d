/**
 * Turns the bytes of files into batches on the GPU, in the same way for every format. It reads
 * ahead, limits host memory, chooses the size of batches, and falls back on Flink's reader if
 * decoding fails.
 *
 * <p>A {@link io.flinkgpu.formats.loader.Format} divides files into <em>pieces</em>. The pieces for
 * about one batch are fetched together as a <em>load</em>, whose <em>blocks</em> are then decoded.
 */
@NullMarked
package io.flinkgpu.formats.loader;

import org.jspecify.annotations.NullMarked;
