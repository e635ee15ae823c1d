/** Translates Flink's hash, merge and nested-loop joins. */
@NullMarked
package io.flinkgpu.planner.rule.join;

import org.jspecify.annotations.NullMarked;
