package io.flinkgpu.compat.loader;

import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.delegation.PlannerFactory;

/**
 * The factory that {@code install} copies into Flink's planner jar, and lists there in the place of
 * Flink's own. Its name is not one of Flink's, so it reaches the plugin in any order of the
 * classpath.
 *
 * <p>It may use no other class of the plugin, and may have no nested one: if someone deletes the
 * plugin's jar, Flink has to go on with its own planner.
 */
@Internal
public final class PlannerEntry implements PlannerFactory {
    @Override
    public String factoryIdentifier() {
        return DEFAULT_IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public Planner create(Context context) {
        String name =
                has("flink-table-planner.jar")
                        ? hookOrElse("LoaderHook", "loader.DelegatePlannerFactory")
                        : hookOrElse("UnshadedHook", "delegation.DefaultPlannerFactory");
        try {
            return Class.forName(name)
                    .asSubclass(PlannerFactory.class)
                    .getConstructor()
                    .newInstance()
                    .create(context);
        } catch (ReflectiveOperationException e) {
            throw new TableException("flink-gpu could not create the planner factory " + name, e);
        }
    }

    private static String hookOrElse(String hook, String flinks) {
        return has("io/flinkgpu/hook/factory/" + hook + ".class")
                ? "io.flinkgpu.hook.factory." + hook
                : "org.apache.flink.table.planner." + flinks;
    }

    private static boolean has(String resource) {
        return PlannerEntry.class.getResource("/" + resource) != null;
    }
}
