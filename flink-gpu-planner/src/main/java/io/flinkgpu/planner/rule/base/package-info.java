/** The interface of a rule, and what a rule is given to work with. */
@NullMarked
package io.flinkgpu.planner.rule.base;

import org.jspecify.annotations.NullMarked;
