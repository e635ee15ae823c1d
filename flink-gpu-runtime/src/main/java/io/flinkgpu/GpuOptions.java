package io.flinkgpu;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;

/**
 * The plugin's options. A job sets those under {@code table.gpu}. Those under {@code
 * taskmanager.gpu} come from the TaskManager's configuration, and are read once in a JVM.
 */
@PublicEvolving
public final class GpuOptions {
    public static final ConfigOption<Boolean> ENABLED =
            key("table.gpu.enabled")
                    .booleanType()
                    .defaultValue(true)
                    .withDescription(
                            "Whether batch queries use the plugin. With false, the plan is stock"
                                    + " Flink's.");

    public static final ConfigOption<EngineChoice> ENGINE =
            key("table.gpu.engine")
                    .enumType(EngineChoice.class)
                    .defaultValue(EngineChoice.AUTO)
                    .withDescription(
                            "What runs the plugin's operators: 'cudf' on the GPU, or"
                                    + " 'host' on the CPU. If the GPU is missing, too old or held"
                                    + " by another process, 'cudf' fails the job, while 'auto'"
                                    + " logs a warning and uses the host engine.");

    public static final ConfigOption<Placement> PLACEMENT =
            key("table.gpu.placement")
                    .enumType(Placement.class)
                    .defaultValue(Placement.COST)
                    .withDescription(
                            "Which supported operators the plugin runs. 'cost' leaves"
                                    + " an operator to Flink if converting its rows would cost"
                                    + " more than it saves, or if Flink makes the same choice"
                                    + " among its tied rows on every run. 'always' runs them all,"
                                    + " and so accepts any choice among ties. 'joins-only' is like"
                                    + " 'cost', but runs the stages without a join on the host"
                                    + " engine.");

    public static final ConfigOption<Fallback> FALLBACK =
            key("table.gpu.fallback")
                    .enumType(Fallback.class)
                    .defaultValue(Fallback.ALLOW)
                    .withDescription(
                            "What happens when a node other than a source, a sink or a sink's own sort stays on Flink's"
                                    + " operators. 'allow' runs the mixed plan; 'fail' stops planning"
                                    + " and gives the reasons.");

    /** Read it with {@link #disabledNames}, since Flink splits a list at semicolons only. */
    public static final ConfigOption<List<String>> DISABLED =
            key("table.gpu.disabled")
                    .stringType()
                    .asList()
                    .defaultValues()
                    .withDescription(
                            "The names of operators and functions to leave to Flink, separated by"
                                    + " commas or semicolons. Case does not matter.");

    public static final ConfigOption<MemorySize> BATCH_SIZE =
            key("table.gpu.batch-size")
                    .memoryType()
                    .noDefaultValue()
                    .withDescription(
                            "The target size of a batch. By default it is 512 MB on a"
                                    + " GPU, 1 GB for a GPU's scans of Parquet and ORC, and 8 MB"
                                    + " on the host engine. It is lowered to fit the memory"
                                    + " budgets, and to 1 GB at most.");

    public static final ConfigOption<MemorySize> DEVICE_LIMIT =
            key("table.gpu.memory.device-limit")
                    .memoryType()
                    .noDefaultValue()
                    .withDescription(
                            "How much engine memory the batches that one job holds may take on a"
                                    + " TaskManager. The rest is spilled, batches shrink to suit, and"
                                    + " larger joins, aggregates and sorts work in parts."
                                    + " No limit by default.");

    public static final ConfigOption<MemorySize> HOST_LIMIT =
            key("table.gpu.memory.host-limit")
                    .memoryType()
                    .noDefaultValue()
                    .withDescription(
                            "How much host memory one job may take on a TaskManager for spilled"
                                    + " batches and for reading ahead. Further batches go to disk. No"
                                    + " limit by default.");

    public static final ConfigOption<Double> MIXED_GPU_SHARE =
            key("table.gpu.mixed-cluster.gpu-share")
                    .doubleType()
                    .noDefaultValue()
                    .withDescription(
                            "Set it, to 0.25 for example, in a cluster of CPU and GPU workers. Each"
                                    + " task of a GPU stage then asks for this much of the external"
                                    + " resource 'gpu', and every other task for 1 of 'cpu-worker'.");

    public static final ConfigOption<MemorySize> MIXED_MANAGED_MEMORY =
            key("table.gpu.mixed-cluster.managed-memory")
                    .memoryType()
                    .defaultValue(MemorySize.ofMebiBytes(128))
                    .withDescription(
                            "The managed memory that each task asks for in a mixed cluster. Flink's"
                                    + " own sorts, joins and aggregates work in it.");

    public static final ConfigOption<MemorySize> MEMORY_SIZE =
            key("taskmanager.gpu.memory.size")
                    .memoryType()
                    .noDefaultValue()
                    .withDescription(
                            "The engine's memory budget. By default cuDF takes most of what is free"
                                    + " on the GPU, and the host engine half of the host memory that"
                                    + " the plugin may use.");

    public static final ConfigOption<Allocator> ALLOCATOR =
            key("taskmanager.gpu.memory.allocator")
                    .enumType(Allocator.class)
                    .defaultValue(Allocator.ASYNC)
                    .withDescription(
                            "How cuDF allocates device memory: 'async' from CUDA's stream-ordered"
                                    + " pool, 'pool' from one block taken at the start, 'cuda' with a"
                                    + " driver call each time, 'managed' and 'managed-pool' from"
                                    + " unified memory.");

    public static final ConfigOption<MemorySize> CACHE_SIZE =
            key("taskmanager.gpu.cache.size")
                    .memoryType()
                    .noDefaultValue()
                    .withDescription(
                            "The most device memory that keeps decoded Parquet columns for later"
                                    + " jobs; with 0, only the scans of one job share them. By default the cache"
                                    + " takes what no task needs, up to three quarters of the budget.");

    public static final ConfigOption<MemorySize> HOST_MEMORY_SIZE =
            key("taskmanager.gpu.host-memory.size")
                    .memoryType()
                    .noDefaultValue()
                    .withDescription(
                            "The cap on host memory for pinned buffers, reading ahead, spilled"
                                    + " batches and batches in transit. By default it is taskmanager.memory.task.off-heap.size;"
                                    + " without that, half of the machine's memory in an embedded Flink"
                                    + " and 512 MB on a cluster.");

    public static final ConfigOption<Integer> CONCURRENT_TASKS =
            key("taskmanager.gpu.concurrent-tasks")
                    .intType()
                    .noDefaultValue()
                    .withDescription(
                            "How many tasks may use the engine at once. On a GPU, the"
                                    + " default is from 4 to 8: one task for every 4 GB of device"
                                    + " memory and 1 GB of host memory. On the host engine, there"
                                    + " is no limit by default.");

    public static final ConfigOption<Duration> DECODE_TIMEOUT =
            key("taskmanager.gpu.decode-timeout")
                    .durationType()
                    .defaultValue(Duration.ofMinutes(2))
                    .withDescription(
                            "How long the GPU may take to decode one batch of Parquet or ORC before the task fails and the TaskManager gives up its GPU. Keep it below task.cancellation.timeout.");

    public static final ConfigOption<Integer> DEVICE_INDEX =
            key("taskmanager.gpu.device-index")
                    .intType()
                    .defaultValue(0)
                    .withDescription(
                            "The GPU that this TaskManager uses, among those visible to its process."
                                    + " If it is not set, the driver of the external resource 'gpu' may"
                                    + " choose another.");

    public static final ConfigOption<Transport> SHUFFLE_TRANSPORT =
            key("taskmanager.gpu.shuffle.transport")
                    .enumType(Transport.class)
                    .defaultValue(Transport.AUTO)
                    .withDescription(
                            "How the shuffle service moves blocks between TaskManagers. 'ucx' goes"
                                    + " from device to device and needs UCX's libraries, 'tcp' goes"
                                    + " through host memory, and 'auto' takes UCX between TaskManagers"
                                    + " where it loads and TCP between others.");

    public static final ConfigOption<String> SHUFFLE_PORT =
            key("taskmanager.gpu.shuffle.port")
                    .stringType()
                    .defaultValue("0")
                    .withDescription(
                            "The ports that the shuffle service may listen on, as a list or a range"
                                    + " such as '50100-50200'. Each transport takes one. With 0, the"
                                    + " system picks them. If this is not set and Flink's data port is pinned, blocks go over TCP through that port.");

    public static final ConfigOption<Duration> SHUFFLE_TIMEOUT =
            key("taskmanager.gpu.shuffle.timeout")
                    .durationType()
                    .defaultValue(Duration.ofSeconds(30))
                    .withDescription(
                            "How long another TaskManager may take to answer one request before its"
                                    + " blocks count as lost.");

    public static final ConfigOption<Boolean> SHUFFLE_PLAINTEXT_UCX =
            key("taskmanager.gpu.shuffle.allow-plaintext-ucx")
                    .booleanType()
                    .defaultValue(false)
                    .withDescription(
                            "Whether UCX, which encrypts nothing, may be used although"
                                    + " security.ssl.internal.enabled is on.");

    private GpuOptions() {}

    /** The names in {@link #DISABLED}, trimmed. The set ignores case. */
    @Internal
    public static Set<String> disabledNames(ReadableConfig config) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        config.get(DISABLED).stream()
                .flatMap(entry -> Arrays.stream(entry.split("[,;]")))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .forEach(names::add);
        return Collections.unmodifiableSet(names);
    }

    private static String spelling(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The values of {@link #ENGINE}. */
    @PublicEvolving
    public enum EngineChoice {
        AUTO,
        CUDF,
        HOST;

        @Override
        public String toString() {
            return spelling(this);
        }
    }

    /** The values of {@link #PLACEMENT}. */
    @PublicEvolving
    public enum Placement {
        COST,
        ALWAYS,
        JOINS_ONLY;

        @Override
        public String toString() {
            return spelling(this);
        }
    }

    /** The values of {@link #ALLOCATOR}. */
    @PublicEvolving
    public enum Allocator {
        ASYNC,
        POOL,
        CUDA,
        MANAGED,
        MANAGED_POOL;

        @Override
        public String toString() {
            return spelling(this);
        }
    }

    /** The values of {@link #SHUFFLE_TRANSPORT}. */
    @PublicEvolving
    public enum Transport {
        AUTO,
        UCX,
        TCP;

        @Override
        public String toString() {
            return spelling(this);
        }
    }

    /** The values of {@link #FALLBACK}. */
    @PublicEvolving
    public enum Fallback {
        ALLOW,
        FAIL;

        @Override
        public String toString() {
            return spelling(this);
        }
    }
}
