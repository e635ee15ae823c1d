/** Serves stored blocks to other TaskManagers, over any transport. */
@NullMarked
package io.flinkgpu.shuffle.remote.server;

import org.jspecify.annotations.NullMarked;
