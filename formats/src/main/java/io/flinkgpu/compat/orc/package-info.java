/** What needs the protobuf that Flink has shaded into its copy of ORC. */
@NullMarked
package io.flinkgpu.compat.orc;

import org.jspecify.annotations.NullMarked;
