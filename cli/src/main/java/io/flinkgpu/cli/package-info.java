/** The flink-gpu command. */
@NullMarked
package io.flinkgpu.cli;

import org.jspecify.annotations.NullMarked;
