package io.flinkgpu.hook;

import io.flinkgpu.compat.SupportedFlink;
import java.util.Set;
import org.apache.calcite.plan.Context;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.delegation.PlannerFactory;

/**
 * Makes Flink use the plugin's planner for batch jobs. Flink accepts one planner factory named
 * {@code default}, and has no option to choose another. So {@code install} lists the plugin's
 * factory in Flink's planner jar. For a program that was not installed, two subclasses have the
 * class names of Flink's own factories, and come first on the classpath.
 */
@Internal
public abstract class PlannerHook implements PlannerFactory {
    @Override
    public final String factoryIdentifier() {
        return DEFAULT_IDENTIFIER;
    }

    @Override
    public final Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public final Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public final Planner create(Context context) {
        if (!SupportedFlink.isRunning()) {
            return createStockPlanner(context);
        }
        Context withParquet = ParquetFallback.addTo(context);
        // The plugin's planner reads table.gpu.enabled for each query.
        return context.getTableConfig().get(ExecutionOptions.RUNTIME_MODE)
                        == RuntimeExecutionMode.BATCH
                ? createGpuPlanner(withParquet)
                : createStockPlanner(withParquet);
    }

    protected abstract Planner createGpuPlanner(Context context);

    protected abstract Planner createStockPlanner(Context context);
}
