package io.flinkgpu.cli.install;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.benchmarks.session.EmbeddedOptions;
import io.flinkgpu.shuffle.GpuShuffleServiceFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.BatchExecutionOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessSpec;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessUtils;
import org.apache.flink.runtime.shuffle.ShuffleServiceOptions;

/**
 * Works out which options {@code install} must change in a cluster's config.yaml for the plugin,
 * such as its memory and JVM flag.
 */
@Internal
public final class PluginSettings {
    /** Lets Arrow reach off-heap memory. */
    public static final String JVM_FLAG = "--add-opens=java.base/java.nio=ALL-UNNAMED";

    /** The runtime, and cuDF's native library, may exist only once in a JVM. */
    public static final List<String> PARENT_FIRST = List.of("io.flinkgpu.", "ai.rapids.cudf.");

    private final Configuration current;
    private final Map<String, Object> changes = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();

    /** Works out what to change. The host memory is what to add for the plugin, if any. */
    PluginSettings(Configuration current, Optional<MemorySize> hostMemory) {
        this.current = current;
        shuffle();
        classLoading();
        slotWaits();
        if (!hasJvmFlag(current)) {
            changes.put(
                    CoreOptions.FLINK_JVM_OPTIONS.key(),
                    (current.get(CoreOptions.FLINK_JVM_OPTIONS) + " " + JVM_FLAG).strip());
        }
        hostMemory.ifPresentOrElse(
                this::memory,
                () ->
                        notes.add(
                                "The memory options stay as you have edited them, whatever --off-heap says."));
    }

    /** Whether an option is among those that divide a TaskManager's memory. */
    static boolean sizesMemory(String key) {
        return key.startsWith("taskmanager.memory.")
                || key.equals(GpuOptions.HOST_MEMORY_SIZE.key());
    }

    /** Strings and lists, by key. */
    Map<String, Object> changes() {
        return changes;
    }

    /** What was left as it is, and why. */
    List<String> notes() {
        return notes;
    }

    /** Whether Flink's scripts pass {@link #JVM_FLAG} to every process. */
    public static boolean hasJvmFlag(Configuration options) {
        return Stream.of(CoreOptions.FLINK_JVM_OPTIONS, CoreOptions.FLINK_DEFAULT_JVM_OPTIONS)
                .anyMatch(
                        flags ->
                                options.getOptional(flags)
                                        .orElse("")
                                        .contains("java.base/java.nio=ALL-UNNAMED"));
    }

    private void shuffle() {
        ConfigOption<String> factory = ShuffleServiceOptions.SHUFFLE_SERVICE_FACTORY_CLASS;
        String ours = GpuShuffleServiceFactory.class.getName();
        String chosen = current.get(factory);
        if (chosen.equals(ours)) {
            return;
        }
        if (!chosen.equals(factory.defaultValue())) {
            notes.add(
                    "%s stays %s, so exchanges send their batches through it."
                            .formatted(factory.key(), chosen));
        } else if (current.get(BatchExecutionOptions.JOB_RECOVERY_ENABLED)) {
            notes.add(
                    "Flink's own shuffle stays, since %s needs it."
                            .formatted(BatchExecutionOptions.JOB_RECOVERY_ENABLED.key()));
        } else {
            changes.put(factory.key(), ours);
        }
    }

    /** Balancing a streaming job's tasks relies on Flink's longer waits. */
    private void slotWaits() {
        if (current.get(TaskManagerOptions.TASK_MANAGER_LOAD_BALANCE_MODE)
                != TaskManagerOptions.TaskManagerLoadBalanceMode.TASKS) {
            new TreeMap<>(EmbeddedOptions.SHORT_SLOT_WAITS)
                    .forEach(
                            (key, wait) -> {
                                if (!current.containsKey(key)) {
                                    changes.put(key, wait);
                                }
                            });
        }
    }

    private void classLoading() {
        ConfigOption<List<String>> option =
                CoreOptions.ALWAYS_PARENT_FIRST_LOADER_PATTERNS_ADDITIONAL;
        Set<String> patterns = new LinkedHashSet<>(current.get(option));
        if (patterns.addAll(PARENT_FIRST)) {
            changes.put(option.key(), new ArrayList<>(patterns));
        }
    }

    /**
     * Flink's own memory options stay as they are. Whatever was reserved in them would be taken
     * from every TaskManager that is later given a size of its own, and Flink would refuse the
     * small ones.
     */
    private void memory(MemorySize size) {
        boolean hasTotal =
                current.contains(TaskManagerOptions.TOTAL_PROCESS_MEMORY)
                        || current.contains(TaskManagerOptions.TOTAL_FLINK_MEMORY);
        checkArgument(
                !hasTotal || layout(current).isPresent(),
                "Flink refuses the taskmanager.memory options in config.yaml as they are: mend them first");
        changes.put(GpuOptions.HOST_MEMORY_SIZE.key(), size.toString().replace(" ", ""));
        notes.add(
                "That host memory comes on top of a TaskManager's size. In a container, make room for it as docs/deployment.md says.");
    }

    /** How Flink divides a TaskManager's memory; nothing if it refuses the options. */
    public static Optional<TaskExecutorProcessSpec> layout(Configuration options) {
        try {
            return Optional.of(TaskExecutorProcessUtils.processSpecFromConfig(options));
        } catch (IllegalConfigurationException | IllegalArgumentException refused) {
            return Optional.empty();
        }
    }
}
