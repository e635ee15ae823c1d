/**
 * The engine that runs on an NVIDIA GPU through cuDF, with its copies between host and device,
 * joins, partitioning and UNNEST.
 */
@NullMarked
package io.flinkgpu.runtime.engine.cudf;

import org.jspecify.annotations.NullMarked;
