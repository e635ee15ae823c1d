/**
 * The interface of a connection between TaskManagers. It carries small requests one way and chunks
 * of bytes the other, and knows nothing of blocks.
 */
@NullMarked
package io.flinkgpu.shuffle.transport;

import org.jspecify.annotations.NullMarked;
