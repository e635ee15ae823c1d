package io.flinkgpu.compat.loader;

import io.flinkgpu.compat.PluginClassLoader;
import io.flinkgpu.compat.Reflection;
import io.flinkgpu.runtime.service.Services;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.SqlDialect;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.delegation.ParserFactory;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.delegation.PlannerFactory;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Creates planners where Flink's planner is hidden inside flink-table-planner-loader, as in Flink's
 * distribution. It uses reflection, because that jar cannot share a classpath with the unshaded
 * planner, which this module compiles against.
 */
@Internal
public final class FlinkPlannerLoader {
    private static final String CLASS_NAME = "org.apache.flink.table.planner.loader.PlannerModule";
    private static final String GPU_PLANNER = "io.flinkgpu.planner.GpuBatchPlanner";

    private static final List<String> SEE_CALCITE =
            List.of("io.flinkgpu.planner.", "io.flinkgpu.compat.planner.");

    /** The one class loader of the plugin's planner, as Flink has one for its own. */
    private record Child(ClassLoader loader) {}

    private FlinkPlannerLoader() {}

    public static Planner createStockPlanner(PlannerFactory.Context context) {
        addDialectJar(context);
        return ((PlannerFactory) call("loadPlannerFactory")).create(context);
    }

    public static Planner createGpuPlanner(PlannerFactory.Context context) {
        addDialectJar(context);
        return (Planner)
                Reflection.create(Reflection.loadClass(GPU_PLANNER, pluginLoader()), context);
    }

    private static ClassLoader pluginLoader() {
        return Services.ofProcess().get(Child.class, FlinkPlannerLoader::newChild).loader();
    }

    private static Child newChild() {
        return new Child(
                new PluginClassLoader(
                        "flink-gpu-planner",
                        (ClassLoader) call("getSubmoduleClassLoader"),
                        name -> SEE_CALCITE.stream().anyMatch(name::startsWith)));
    }

    /** The parser of another dialect lies in a jar of its own, which the planner has to see. */
    private static void addDialectJar(PlannerFactory.Context context) {
        SqlDialect dialect = context.getTableConfig().getSqlDialect();
        if (dialect != SqlDialect.DEFAULT) {
            ParserFactory parsers =
                    FactoryUtil.discoverFactory(
                            PlannerFactory.class.getClassLoader(),
                            ParserFactory.class,
                            dialect.name().toLowerCase(Locale.ROOT));
            call(
                    "addUrlToClassLoader",
                    parsers.getClass().getProtectionDomain().getCodeSource().getLocation());
        }
    }

    private static Object call(String method, Object... arguments) {
        Class<?>[] types = Arrays.stream(arguments).map(Object::getClass).toArray(Class<?>[]::new);
        try {
            Class<?> module = Class.forName(CLASS_NAME);
            Method instance = module.getMethod("getInstance");
            Method wanted = module.getMethod(method, types);
            // The class is not public in older versions of Flink.
            AccessibleObject.setAccessible(new Method[] {instance, wanted}, true);
            return wanted.invoke(instance.invoke(null), arguments);
        } catch (ReflectiveOperationException e) {
            if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            throw new TableException(
                    "flink-gpu could not load Flink's planner from flink-table-planner-loader.", e);
        }
    }
}
