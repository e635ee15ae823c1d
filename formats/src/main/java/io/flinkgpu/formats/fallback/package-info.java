/**
 * Reads CSV, JSON and ORC with Flink's own formats on the CPU. That happens where there is no GPU,
 * and for rows that the GPU would not decode exactly as Flink does.
 */
@NullMarked
package io.flinkgpu.formats.fallback;

import org.jspecify.annotations.NullMarked;
