package org.apache.flink.table.planner.loader;

import io.flinkgpu.compat.loader.FlinkPlannerLoader;
import io.flinkgpu.hook.PlannerHook;
import org.apache.calcite.plan.Context;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.delegation.Planner;

/** Stands in for the factory of Flink's planner-loader. */
@Internal
public final class DelegatePlannerFactory extends PlannerHook {
    @Override
    protected Planner createGpuPlanner(Context context) {
        return FlinkPlannerLoader.createGpuPlanner(context);
    }

    @Override
    protected Planner createStockPlanner(Context context) {
        return FlinkPlannerLoader.createStockPlanner(context);
    }
}
