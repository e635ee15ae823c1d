package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.files.DataFile;
import org.apache.flink.annotation.Internal;

/**
 * Bytes of a file, and their place in a buffer.
 *
 * @param position where they start in the file
 * @param offset where they start in the buffer
 */
@Internal
public record FileRange(DataFile file, long position, long length, long offset) {}
