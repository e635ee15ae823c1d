/** Changes to Flink's client that need its private fields. */
@NullMarked
package io.flinkgpu.compat.client;

import org.jspecify.annotations.NullMarked;
