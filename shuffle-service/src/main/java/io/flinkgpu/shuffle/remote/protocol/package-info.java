/** The messages with which one TaskManager fetches blocks from another. */
@NullMarked
package io.flinkgpu.shuffle.remote.protocol;

import org.jspecify.annotations.NullMarked;
