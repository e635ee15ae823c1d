/**
 * What a plan node remembers of the node of Flink's plan that it was translated from. Passes need
 * that to keep Flink's answer, and to hand the node back to Flink.
 */
@NullMarked
package io.flinkgpu.planner.plan.origin;

import org.jspecify.annotations.NullMarked;
