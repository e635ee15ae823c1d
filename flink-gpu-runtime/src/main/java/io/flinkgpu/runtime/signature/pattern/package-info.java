/**
 * Parses the literal patterns that kernels take: regular expressions, JSON paths and date-time
 * formats.
 */
@NullMarked
package io.flinkgpu.runtime.signature.pattern;

import org.jspecify.annotations.NullMarked;
