package io.flinkgpu.hook.factory;

import io.flinkgpu.hook.PlannerHook;
import io.flinkgpu.planner.Planners;
import org.apache.calcite.plan.Context;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.delegation.Planner;

/** The hook where Flink's planner is on the classpath. */
@Internal
public class UnshadedHook extends PlannerHook {
    @Override
    protected final Planner createGpuPlanner(Context context) {
        return Planners.gpu(context);
    }

    @Override
    protected final Planner createStockPlanner(Context context) {
        return Planners.stock(context);
    }
}
