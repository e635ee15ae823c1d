package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.files.DataFile;
import org.apache.flink.annotation.Internal;

/**
 * A range of bytes to copy from a file, and the place in a buffer to copy it to.
 *
 * @param position where they start in the file
 * @param offset where they start in the buffer
 */
@Internal
public record FileRange(DataFile file, long position, long length, long offset) {}
