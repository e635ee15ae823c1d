/** Translates GROUP BY: each aggregate function becomes reductions that an engine has. */
@NullMarked
package io.flinkgpu.planner.rule.aggregate;

import org.jspecify.annotations.NullMarked;
