/**
 * The properties that a plan node declares, such as the distribution and order of its rows and the
 * columns that it uses. Passes act on these, whatever the kind of node.
 */
@NullMarked
package io.flinkgpu.planner.plan.property;

import org.jspecify.annotations.NullMarked;
