/** Fetches blocks from other TaskManagers, over any transport, and decides which to fetch first. */
@NullMarked
package io.flinkgpu.shuffle.remote.fetch;

import org.jspecify.annotations.NullMarked;
