package io.flinkgpu.e2e.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.runtime.InjectedFaults;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs Flink's own batch ITCases, from the planner's tests jar, with every node converted that can
 * be. A case that fails runs again without the plugin, and counts only if it passes there.
 *
 * <p>The property {@code flinkgpu.test.classes} is a pattern that narrows the classes.
 */
class FlinkBatchSuite {
    private static final String PACKAGE = "org.apache.flink.table.planner.runtime.batch";
    private static final double LEAST_SHARE_ON_ENGINE = 0.6;

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void whatPassesOnStockFlinkPassesWithThePlugin() throws Exception {
        setDefault(GpuOptions.PLACEMENT, GpuOptions.Placement.ALWAYS);
        if (Boolean.getBoolean("flinkgpu.test.requireGpu")) {
            setDefault(GpuOptions.ENGINE, GpuOptions.EngineChoice.CUDF);
        }
        String classes = System.getProperty("flinkgpu.test.classes", ".*ITCase");
        Run plugin =
                Run.of(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectPackage(PACKAGE))
                                .filters(ClassNameFilter.includeClassNamePatterns(classes)));

        setDefault(GpuOptions.ENABLED, false);
        Run stock =
                Run.of(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(
                                        plugin.failures.keySet().stream()
                                                .map(DiscoverySelectors::selectUniqueId)
                                                .toList()));
        Set<String> listed =
                Set.copyOf(
                        Files.readAllLines(Path.of("other-answers.txt")).stream()
                                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                                .toList());
        List<String> faults =
                plugin.failures.entrySet().stream()
                        .filter(failure -> !stock.failures.containsKey(failure.getKey()))
                        .map(Map.Entry::getValue)
                        .toList();
        System.out.printf(
                "%d cases passed, %d of them with a Gpu node. %d failed on stock Flink too, and %d only with the plugin.%n",
                plugin.passed,
                plugin.passedOnEngine,
                plugin.failures.size() - faults.size(),
                faults.size());

        assertThat(faults.stream().filter(fault -> !listed.contains(fault)).distinct())
                .as("cases that fail only with the plugin")
                .isEmpty();
        assertThat(plugin.passed).as("cases that passed").isPositive();
        assertThat((double) plugin.passedOnEngine / plugin.passed)
                .as("the share with a Gpu node")
                .isGreaterThanOrEqualTo(LEAST_SHARE_ON_ENGINE);
    }

    /** The cases build their own configurations, and leave no way to add to them. */
    private static <T> void setDefault(ConfigOption<T> option, T value)
            throws ReflectiveOperationException {
        Field field = ConfigOption.class.getDeclaredField("defaultValue");
        field.setAccessible(true);
        field.set(option, value);
    }

    /** What became of some cases, which run one at a time. */
    private static final class Run implements TestExecutionListener {
        private final Map<String, String> failures = new LinkedHashMap<>();
        private final AtomicBoolean usedEngine = new AtomicBoolean();
        private int passed;
        private int passedOnEngine;

        static Run of(LauncherDiscoveryRequestBuilder request) {
            Run run = new Run();
            try (InjectedFaults unused = InjectedFaults.none(() -> run.usedEngine.set(true))) {
                LauncherFactory.create()
                        .execute(
                                request.enableImplicitConfigurationParameters(false)
                                        .configurationParameter(
                                                "junit.jupiter.execution.timeout.testable.method.default",
                                                "5m")
                                        .build(),
                                run);
            }
            return run;
        }

        @Override
        public void executionStarted(TestIdentifier test) {
            usedEngine.set(false);
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            String name =
                    test.getSource().orElse(null) instanceof MethodSource method
                            ? method.getClassName().substring(PACKAGE.length() + 1)
                                    + "#"
                                    + method.getMethodName()
                            : test.getUniqueId();
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                failures.put(test.getUniqueId(), name);
                System.out.printf(
                        "FAILED %s: %s%n",
                        name,
                        ExceptionUtils.stringifyException(result.getThrowable().orElse(null)));
            } else if (test.isTest()
                    && result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
                passed++;
                passedOnEngine += usedEngine.get() ? 1 : 0;
            } else if (test.getSource().orElse(null) instanceof ClassSource done) {
                System.out.printf(
                        "Ran %s; so far %d passed, %d with a Gpu node.%n",
                        done.getClassName(), passed, passedOnEngine);
            }
        }
    }
}
