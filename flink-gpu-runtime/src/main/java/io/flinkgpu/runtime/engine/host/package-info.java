/**
 * The engine that runs on the CPU over Arrow buffers, with its joins, sorts, partitioning and
 * UNNEST. It runs where there is no usable GPU.
 */
@NullMarked
package io.flinkgpu.runtime.engine.host;

import org.jspecify.annotations.NullMarked;
