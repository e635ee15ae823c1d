package io.flinkgpu.runtime.memory;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.GpuOptions.Allocator;
import io.flinkgpu.runtime.engine.DeviceSettings;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.TaskManagerOptions;

/**
 * Derives the plugin's memory budgets from a TaskManager's configuration.
 *
 * @param hostCap the cap on pinned, read-ahead and spill memory
 * @param hostCapOrigin where the cap comes from
 * @param hostEngineBytes the capacity of the host engine
 * @param hostEngineUnderCap whether that capacity is a part of the cap
 * @param cacheBytes the most device memory for the column cache
 * @param concurrentTasks empty for the engine's default
 */
@Internal
public record TaskManagerSettings(
        long hostCap,
        Origin hostCapOrigin,
        long hostEngineBytes,
        boolean hostEngineUnderCap,
        DeviceSettings device,
        long cacheBytes,
        Optional<Integer> concurrentTasks,
        int slots) {
    private static final long FLOOR_BYTES = 512L << 20;

    /** Pinning takes about a second for every few gigabytes, and the first query waits for it. */
    private static final long MAX_READ_AHEAD_BYTES = 4L << 30;

    /** What Flink fills in for the sizes that local execution leaves unset. */
    private static final long PLACEHOLDER_BYTES = 1L << 40;

    private static final double PLACEHOLDER_CORES = 1_000_000;

    /** Where the host cap comes from. */
    public enum Origin {
        OPTION(GpuOptions.HOST_MEMORY_SIZE.key()),
        TASK_OFF_HEAP(TaskManagerOptions.TASK_OFF_HEAP_MEMORY.key()),
        MACHINE("half of this machine's memory"),
        ROOM("what the machine or container has beside Flink's memory"),
        FLOOR("the floor");

        private final String description;

        Origin(String description) {
            this.description = description;
        }

        @Override
        public String toString() {
            return description;
        }
    }

    public static TaskManagerSettings of(ReadableConfig config, long machineBytes) {
        long offHeap = config.get(TaskManagerOptions.TASK_OFF_HEAP_MEMORY).getBytes();
        boolean embedded =
                offHeap == PLACEHOLDER_BYTES
                        || config.getOptional(TaskManagerOptions.CPU_CORES).orElse(0.0)
                                >= PLACEHOLDER_CORES;
        Origin origin = Origin.FLOOR;
        long available = FLOOR_BYTES;
        if (offHeap > 0 && offHeap != PLACEHOLDER_BYTES) {
            origin = Origin.TASK_OFF_HEAP;
            available = offHeap;
        } else if (embedded) {
            origin = Origin.MACHINE;
            available = machineBytes / 2;
        }
        Optional<Long> givenCap = JobSettings.positiveBytes(config, GpuOptions.HOST_MEMORY_SIZE);
        Optional<Long> givenBudget = JobSettings.budgetBytes(config, GpuOptions.MEMORY_SIZE);
        long cap = givenCap.orElse(available);
        if (givenCap.isPresent()) {
            origin = Origin.OPTION;
            long room = embedded ? cap : Math.max(available, offHeap + spare(config, machineBytes));
            if (room < cap) {
                origin = Origin.ROOM;
                cap = room;
            }
        }
        int deviceIndex = atLeast(0, config, GpuOptions.DEVICE_INDEX).orElse(0);
        Allocator allocator = config.get(GpuOptions.ALLOCATOR);
        return new TaskManagerSettings(
                cap,
                origin,
                givenBudget.orElse(Math.max(cap, available) / 2),
                givenBudget.isEmpty() && cap >= available,
                new DeviceSettings(
                        deviceIndex,
                        givenBudget.orElse(0L),
                        allocator,
                        readAheadBytes(cap),
                        config.get(GpuOptions.DECODE_TIMEOUT)),
                config.getOptional(GpuOptions.CACHE_SIZE)
                        .map(MemorySize::getBytes)
                        .orElse(Long.MAX_VALUE),
                atLeast(1, config, GpuOptions.CONCURRENT_TASKS),
                Math.max(1, config.get(TaskManagerOptions.NUM_TASK_SLOTS)));
    }

    /**
     * The memory beyond the TaskManager's size. Kubernetes and YARN end a process that takes more
     * than its container has, and a JVM sees a container's limit as the machine's, except on YARN.
     */
    private static long spare(ReadableConfig config, long machineBytes) {
        if (System.getenv().getOrDefault("CONTAINER_ID", "").startsWith("container_")) {
            return 0;
        }
        return machineBytes
                - Stream.of(
                                TaskManagerOptions.FRAMEWORK_HEAP_MEMORY,
                                TaskManagerOptions.FRAMEWORK_OFF_HEAP_MEMORY,
                                TaskManagerOptions.TASK_HEAP_MEMORY,
                                TaskManagerOptions.TASK_OFF_HEAP_MEMORY,
                                TaskManagerOptions.NETWORK_MEMORY_MIN,
                                TaskManagerOptions.MANAGED_MEMORY_SIZE,
                                TaskManagerOptions.JVM_METASPACE,
                                TaskManagerOptions.JVM_OVERHEAD_MIN)
                        .flatMap(part -> config.getOptional(part).stream())
                        .mapToLong(MemorySize::getBytes)
                        .sum();
    }

    /** The part of the host cap that is for reading ahead, and that cuDF pins. */
    public long readAheadBytes() {
        return readAheadBytes(hostCap);
    }

    private static long readAheadBytes(long cap) {
        return Math.min(cap / 4, MAX_READ_AHEAD_BYTES);
    }

    private static Optional<Integer> atLeast(
            int least, ReadableConfig config, ConfigOption<Integer> option) {
        Optional<Integer> value = config.getOptional(option);
        if (value.isPresent() && value.get() < least) {
            throw new IllegalConfigurationException(
                    "%s is %d. Set it to %d or more.", option.key(), value.get(), least);
        }
        return value;
    }
}
