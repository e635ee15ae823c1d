/** Translates TUMBLE, HOP and CUMULATE, as table functions and in GROUP BY. */
@NullMarked
package io.flinkgpu.planner.rule.timewindow;

import org.jspecify.annotations.NullMarked;
