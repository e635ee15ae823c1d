package io.flinkgpu.planner;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.delegation.PlannerFactory;
import org.apache.flink.table.planner.delegation.BatchPlanner;
import org.apache.flink.table.planner.delegation.StreamPlanner;

/**
 * Creates the plugin's planner, or Flink's own, for the hook. The hook cannot do that itself, since
 * it also loads where Flink's planner classes are hidden.
 */
@Internal
public final class Planners {
    private Planners() {}

    public static Planner gpu(PlannerFactory.Context context) {
        return new GpuBatchPlanner(context);
    }

    public static Planner stock(PlannerFactory.Context context) {
        RuntimeExecutionMode mode = context.getTableConfig().get(ExecutionOptions.RUNTIME_MODE);
        return switch (mode) {
            case BATCH ->
                    new BatchPlanner(
                            context.getExecutor(),
                            context.getTableConfig(),
                            context.getModuleManager(),
                            context.getFunctionCatalog(),
                            context.getCatalogManager(),
                            context.getClassLoader());
            case STREAMING ->
                    new StreamPlanner(
                            context.getExecutor(),
                            context.getTableConfig(),
                            context.getModuleManager(),
                            context.getFunctionCatalog(),
                            context.getCatalogManager(),
                            context.getClassLoader());
            case AUTOMATIC ->
                    throw new TableException(
                            String.format(
                                    "The Table API needs '%s' to be BATCH or STREAMING, but it is %s.",
                                    ExecutionOptions.RUNTIME_MODE.key(), mode));
        };
    }
}
