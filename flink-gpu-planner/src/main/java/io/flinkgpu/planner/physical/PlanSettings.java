package io.flinkgpu.planner.physical;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.preview.StandIns;
import io.flinkgpu.planner.workers.MixedCluster;
import io.flinkgpu.shuffle.GpuShuffleServiceFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlOperator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.shuffle.ShuffleServiceOptions;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.plan.utils.OperatorType;
import org.apache.flink.table.planner.utils.TableConfigUtils;

/**
 * The options of one planning run.
 *
 * @param disabled operator and function names in upper case
 * @param stockPlanner makes a planner without the plugin, whose environment runs nothing
 * @param standIns has none unless a script is previewed
 * @param movesJoins whether the options and hints leave the passes free to move joins
 */
@Internal
public record PlanSettings(
        TableConfig config,
        ClassLoader classLoader,
        Set<String> disabled,
        Supplier<PlannerBase> stockPlanner,
        StandIns standIns,
        boolean movesJoins) {
    private static final long SHARED_BROADCAST_BYTES = 1L << 30;
    private static final long COPIED_BROADCAST_BYTES = 64L << 20;
    private static final int BROADCASTS_IN_DEVICE_LIMIT = 4;

    /**
     * @param operators the names that {@code table.gpu.disabled} may list besides those of
     *     functions
     */
    public static PlanSettings of(
            TableConfig config,
            ClassLoader classLoader,
            FunctionCatalog functions,
            List<String> operators,
            Supplier<PlannerBase> stockPlanner,
            StandIns standIns,
            boolean movesJoins) {
        Set<String> disabled = new TreeSet<>();
        GpuOptions.disabledNames(config)
                .forEach(name -> disabled.add(name.toUpperCase(Locale.ROOT)));
        if (!disabled.isEmpty()) {
            checkNames(disabled, functions, operators);
        }
        return new PlanSettings(config, classLoader, disabled, stockPlanner, standIns, movesJoins);
    }

    /** Flink's option is off by default, and counts only where the user has set it. */
    public static boolean wantsRuntimeFilters(TableConfig config) {
        return config.getOptional(OptimizerConfigOptions.TABLE_OPTIMIZER_RUNTIME_FILTER_ENABLED)
                .orElse(true);
    }

    private static void checkNames(
            Set<String> names, FunctionCatalog functions, List<String> operators) {
        Set<String> unknown = new TreeSet<>(names);
        Stream.of(
                        operators.stream(),
                        Arrays.stream(functions.getFunctions()),
                        FlinkSqlOperatorTable.instance(true).getOperatorList().stream()
                                .map(SqlOperator::getName))
                .flatMap(known -> known)
                .forEach(known -> unknown.remove(known.toUpperCase(Locale.ROOT)));
        if (!unknown.isEmpty()) {
            throw new ValidationException(
                    String.format(
                            "'%s' lists %s, which is neither a function nor one of the operators %s.",
                            GpuOptions.DISABLED.key(), String.join(", ", unknown), operators));
        }
    }

    public PlanOptions passOptions(PhysicalPlan plan) {
        return new PlanOptions(
                config.get(GpuOptions.PLACEMENT),
                config.get(GpuOptions.FALLBACK),
                MixedCluster.of(config).isPresent(),
                wantsRuntimeFilters(config),
                broadcastBytes(),
                sharesBroadcasts(),
                movesJoins && !plan.isFlinks());
    }

    public boolean isDisabled(String name) {
        return disabled.contains(name.toUpperCase(Locale.ROOT));
    }

    /** Whether a broadcast reaches tasks as handles on one copy, and not as bytes for each. */
    private boolean sharesBroadcasts() {
        return config.get(ShuffleServiceOptions.SHUFFLE_SERVICE_FACTORY_CLASS)
                .equals(GpuShuffleServiceFactory.class.getName());
    }

    /** The largest build side to broadcast, or a negative number for none. */
    public long broadcastBytes() {
        if (TableConfigUtils.isOperatorDisabled(config, OperatorType.BroadcastHashJoin)) {
            return -1;
        }
        long standard = sharesBroadcasts() ? SHARED_BROADCAST_BYTES : COPIED_BROADCAST_BYTES;
        long affordable =
                config.getOptional(GpuOptions.DEVICE_LIMIT)
                        .map(limit -> limit.getBytes() / BROADCASTS_IN_DEVICE_LIMIT)
                        .orElse(standard);
        return config.getOptional(OptimizerConfigOptions.TABLE_OPTIMIZER_BROADCAST_JOIN_THRESHOLD)
                .orElse(Math.min(standard, affordable));
    }
}
