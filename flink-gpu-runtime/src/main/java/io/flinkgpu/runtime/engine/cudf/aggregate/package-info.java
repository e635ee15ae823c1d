/** The aggregate functions of the GPU engine, over groups and over window frames. */
@NullMarked
package io.flinkgpu.runtime.engine.cudf.aggregate;

import org.jspecify.annotations.NullMarked;
