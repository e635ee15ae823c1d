/**
 * The steps that give several rows for each input row: grouping sets, UNNEST, table functions and
 * row replication.
 */
@NullMarked
package io.flinkgpu.runtime.expand;

import org.jspecify.annotations.NullMarked;
