package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanOptions;

/**
 * One rewrite of a plan. The plan that it gives has the same answer, and raises the same errors.
 */
interface Pass {
    Plan apply(Plan plan, PlanOptions options);
}
