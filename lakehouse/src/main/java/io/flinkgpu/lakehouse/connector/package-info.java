/** Lets the plugin, in Flink's lib/, work with a connector that only the job's class loader has. */
@NullMarked
package io.flinkgpu.lakehouse.connector;

import org.jspecify.annotations.NullMarked;
