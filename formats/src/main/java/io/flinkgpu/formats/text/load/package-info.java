/**
 * Brings ranges of text files into host memory, and decompresses them first where needed. CSV and
 * JSON lines share this.
 */
@NullMarked
package io.flinkgpu.formats.text.load;

import org.jspecify.annotations.NullMarked;
