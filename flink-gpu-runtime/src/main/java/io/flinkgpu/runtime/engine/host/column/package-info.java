/** Builds and copies the columns of the CPU engine. */
@NullMarked
package io.flinkgpu.runtime.engine.host.column;

import org.jspecify.annotations.NullMarked;
