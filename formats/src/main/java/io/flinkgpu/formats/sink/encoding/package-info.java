/**
 * Describes the table that a sink writes, and the interface of the encoders that turn its batches
 * into files.
 */
@NullMarked
package io.flinkgpu.formats.sink.encoding;

import org.jspecify.annotations.NullMarked;
