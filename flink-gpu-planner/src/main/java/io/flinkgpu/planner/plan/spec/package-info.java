/**
 * Describes what plan nodes compute: expressions, join conditions, calls of table functions and the
 * tables that are scanned.
 */
@NullMarked
package io.flinkgpu.planner.plan.spec;

import org.jspecify.annotations.NullMarked;
