package io.flinkgpu.hook;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Locale;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.SqlDialect;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.delegation.ParserFactory;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.delegation.PlannerFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * Flink's planner-loader. It is reached by reflection because it cannot share a classpath with the
 * unshaded planner, which this module compiles against.
 */
@Internal
public final class FlinkPlannerModule {
    private static final String CLASS_NAME = "org.apache.flink.table.planner.loader.PlannerModule";
    private static final String GPU_PLANNER = "io.flinkgpu.planner.GpuBatchPlanner";

    private static @Nullable ClassLoader pluginLoader;

    private FlinkPlannerModule() {}

    public static Planner createStockPlanner(PlannerFactory.Context context) {
        addDialectJar(context);
        return ((PlannerFactory) call("loadPlannerFactory")).create(context);
    }

    public static Planner createGpuPlanner(PlannerFactory.Context context) {
        addDialectJar(context);
        return reflectively(
                () ->
                        (Planner)
                                pluginLoader()
                                        .loadClass(GPU_PLANNER)
                                        .getConstructor(PlannerFactory.Context.class)
                                        .newInstance(context));
    }

    private static synchronized ClassLoader pluginLoader() {
        if (pluginLoader == null) {
            pluginLoader = new PlannerClassLoader((ClassLoader) call("getSubmoduleClassLoader"));
        }
        return pluginLoader;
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
        return reflectively(
                () -> {
                    Class<?> module = Class.forName(CLASS_NAME);
                    Method instance = module.getMethod("getInstance");
                    Method wanted = module.getMethod(method, types);
                    // The class is not public in older versions of Flink.
                    AccessibleObject.setAccessible(new Method[] {instance, wanted}, true);
                    return wanted.invoke(instance.invoke(null), arguments);
                });
    }

    private static <T> T reflectively(SupplierWithException<T, ReflectiveOperationException> call) {
        try {
            return call.get();
        } catch (ReflectiveOperationException e) {
            if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            throw new TableException(
                    "flink-gpu could not load Flink's planner from flink-table-planner-loader.", e);
        }
    }
}
