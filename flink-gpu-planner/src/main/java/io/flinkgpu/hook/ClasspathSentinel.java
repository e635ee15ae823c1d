package io.flinkgpu.hook;

import io.flinkgpu.compat.Reflection;
import java.security.CodeSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.factories.Factory;
import org.slf4j.LoggerFactory;

/**
 * Logs an error if Flink's planner factory comes before the plugin's on the classpath, which would
 * silently leave every job on the CPU. It poses as a {@link Factory}, because Flink instantiates
 * all of those whenever it looks for one.
 */
@Internal
public final class ClasspathSentinel implements Factory {
    private static final List<String> PLANNER_FACTORIES =
            List.of(
                    "org.apache.flink.table.planner.loader.DelegatePlannerFactory",
                    "org.apache.flink.table.planner.delegation.DefaultPlannerFactory");

    /** The entry that marks a planner jar in which {@code install} has listed the plugin. */
    public static final String INSTALLED = "META-INF/flink-gpu-installed.txt";

    static {
        problem(ClasspathSentinel.class.getClassLoader())
                .ifPresent(
                        message -> {
                            LoggerFactory.getLogger(ClasspathSentinel.class).error(message);
                            // A SQL client or an embedded program logs to a file that nobody
                            // watches, or nowhere.
                            System.err.println(message);
                        });
    }

    private static Optional<String> problem(ClassLoader loader) {
        if (loader.getResource(INSTALLED) != null) {
            return Optional.empty();
        }
        return PLANNER_FACTORIES.stream()
                .flatMap(name -> Reflection.findClass(name, loader).stream())
                .filter(factory -> !PlannerHook.class.isAssignableFrom(factory))
                .findFirst()
                .map(
                        factory ->
                                String.format(
                                        "flink-gpu is not active, and queries run on stock Flink: %s must come before %s on the classpath. Add it to Flink with 'flink-gpu install', or list it first among the program's dependencies.",
                                        origin(ClasspathSentinel.class), origin(factory)));
    }

    private static String origin(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        return source == null ? "the jar with " + type.getName() : source.getLocation().getPath();
    }

    @Override
    public String factoryIdentifier() {
        return "flink-gpu-classpath-sentinel";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }
}
