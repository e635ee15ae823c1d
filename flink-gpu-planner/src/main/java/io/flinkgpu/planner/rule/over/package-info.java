/** Translates OVER windows and ranks into reductions over frames of sorted rows. */
@NullMarked
package io.flinkgpu.planner.rule.over;

import org.jspecify.annotations.NullMarked;
