/**
 * Measures how fast shuffle blocks travel from one process to another, for {@code bench shuffle}.
 */
@NullMarked
package io.flinkgpu.benchmarks.shuffle;

import org.jspecify.annotations.NullMarked;
