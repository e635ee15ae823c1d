package io.flinkgpu.hook.factory;

import io.flinkgpu.compat.loader.FlinkPlannerLoader;
import io.flinkgpu.hook.PlannerHook;
import org.apache.calcite.plan.Context;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.delegation.Planner;

/** The hook where Flink's planner is hidden in its planner-loader. */
@Internal
public class LoaderHook extends PlannerHook {
    @Override
    protected final Planner createGpuPlanner(Context context) {
        return FlinkPlannerLoader.createGpuPlanner(context);
    }

    @Override
    protected final Planner createStockPlanner(Context context) {
        return FlinkPlannerLoader.createStockPlanner(context);
    }
}
