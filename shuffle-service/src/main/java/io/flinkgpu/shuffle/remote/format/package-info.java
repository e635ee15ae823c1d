/** How a batch is turned into bytes for another process, and back. */
@NullMarked
package io.flinkgpu.shuffle.remote.format;

import org.jspecify.annotations.NullMarked;
