/**
 * The step for GROUP BY and global aggregates, and the ways in which it merges results that do not
 * fit in memory.
 */
@NullMarked
package io.flinkgpu.runtime.aggregate;

import org.jspecify.annotations.NullMarked;
