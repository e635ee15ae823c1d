/**
 * Hash joins and nested-loop joins of every kind, in memory and out of core, and their build sides.
 */
@NullMarked
package io.flinkgpu.runtime.join;

import org.jspecify.annotations.NullMarked;
