package io.flinkgpu.benchmarks.process;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.benchmarks.session.EmbeddedOptions;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.shuffle.GpuShuffleServiceFactory;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.util.Hardware;

/**
 * Describes and starts the TaskManager processes that {@code --workers} asks for. They get equal
 * shares of this machine and of its first GPU.
 *
 * @param engines one for each process
 * @param deviceMemory the budget of each cuDF worker
 * @param logs the folder for their logs
 */
@Internal
public record Workers(List<EngineKind> engines, Optional<MemorySize> deviceMemory, Path logs) {
    public Workers {
        engines = List.copyOf(engines);
        checkArgument(!engines.isEmpty(), "A cluster needs a worker");
        checkArgument(
                deviceMemory.isPresent() || Collections.frequency(engines, EngineKind.CUDF) < 2,
                "Several cudf workers share one GPU, so give each a budget with --device-memory");
    }

    /** The same workers, with their logs in a subfolder. */
    public Workers loggingIn(String name) {
        return new Workers(engines, deviceMemory, logs.resolve(name));
    }

    /**
     * Each worker's share of the cores and the memory. Without Flink's scripts, every size is
     * needed.
     */
    public Map<String, String> options() {
        int count = engines.size();
        int slots = Math.max(1, Runtime.getRuntime().availableProcessors() / count);
        long share = (Hardware.getSizeOfPhysicalMemory() >> 20) / count;
        long network = Math.min(2048 / count, share / 32);
        long shuffleRead = Math.min(512 / count, share / 64);
        Map<String, String> options = new TreeMap<>(EmbeddedOptions.NO_CACHE);
        Map.of(
                        "framework.heap.size",
                        128L,
                        "framework.off-heap.size",
                        128 + shuffleRead,
                        "framework.off-heap.batch-shuffle.size",
                        shuffleRead,
                        "task.heap.size",
                        share / 5,
                        "task.off-heap.size",
                        share / 3,
                        "managed.size",
                        Math.min(slots * 1024L, share / 8),
                        "network.min",
                        network,
                        "network.max",
                        network,
                        "jvm-overhead.min",
                        192L,
                        "jvm-overhead.max",
                        192L)
                .forEach(
                        (component, size) ->
                                options.put("taskmanager.memory." + component, size + "m"));
        options.put(TaskManagerOptions.JVM_METASPACE.key(), "256m");
        options.put(TaskManagerOptions.CPU_CORES.key(), String.valueOf(slots));
        options.put(TaskManagerOptions.NUM_TASK_SLOTS.key(), String.valueOf(slots));
        options.put(CoreOptions.DEFAULT_PARALLELISM.key(), String.valueOf(slots * count));
        options.put(TaskManagerOptions.TASK_MANAGER_LOAD_BALANCE_MODE.key(), "SLOTS");
        options.putAll(EmbeddedOptions.SHORT_SLOT_WAITS);
        options.put(EmbeddedOptions.SHUFFLE_SERVICE, GpuShuffleServiceFactory.class.getName());
        return options;
    }

    /** Starts one worker's JVM. It gets its engine and then the arguments. */
    public JavaProcess start(
            int index, Class<?> mainClass, Map<String, String> sharedOptions, String... arguments) {
        EngineKind engine = engines.get(index);
        Configuration options = Configuration.fromMap(sharedOptions);
        if (engine == EngineKind.CUDF) {
            deviceMemory.ifPresent(size -> options.set(GpuOptions.MEMORY_SIZE, size));
        }
        long heap =
                options.get(TaskManagerOptions.TASK_HEAP_MEMORY)
                        .add(options.get(TaskManagerOptions.FRAMEWORK_HEAP_MEMORY))
                        .getBytes();
        return new JavaProcess(
                logs.resolve("worker-" + (index + 1) + ".log"),
                mainClass,
                heap,
                engine == EngineKind.CUDF,
                options,
                Stream.concat(Stream.of(engine.name()), Stream.of(arguments)).toList());
    }
}
