package io.flinkgpu.benchmarks.session;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.shuffle.GpuShuffleServiceFactory;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.ResourceManagerOptions;
import org.apache.flink.runtime.util.Hardware;

/** The Flink options of the embedded clusters. Each call gives a fresh map to add to. */
@Internal
public final class EmbeddedOptions {
    /** The key that names Flink's shuffle service. */
    public static final String SHUFFLE_SERVICE = "shuffle-service-factory.class";

    /**
     * Flink waits 20 ms and then 50 ms to gather a job's requests for slots, each time that it
     * needs more. The requests of one stage come all at once, so a first wait of 1 ms gathers them
     * too. The second is left out, since its timer rounds any wait up to 10 or 20 ms. {@code
     * install} sets them on a cluster.
     */
    public static final Map<String, String> SHORT_SLOT_WAITS =
            Map.of(
                    JobManagerOptions.SLOT_REQUEST_MAX_INTERVAL.key(), "1 ms",
                    ResourceManagerOptions.REQUIREMENTS_CHECK_DELAY.key(), "0 ms");

    public static final Map<String, String> NO_CACHE = Map.of(GpuOptions.CACHE_SIZE.key(), "0");

    /**
     * The first query waits while Flink clears this memory, and the plugin reads little into it.
     */
    private static final int SHUFFLE_READ_MEBIBYTES = 128;

    private static final int CORES = Runtime.getRuntime().availableProcessors();

    private EmbeddedOptions() {}

    /** Defaults, apart from a slot for each core, memory sizes and what {@code install} sets. */
    public static Map<String, String> plugin() {
        long machineMebibytes = Hardware.getSizeOfPhysicalMemory() >> 20;
        Map<String, String> options =
                resources(
                        Math.min(CORES * 1024L, machineMebibytes / 8),
                        Math.min(2048, machineMebibytes / 32),
                        Math.min(SHUFFLE_READ_MEBIBYTES, machineMebibytes / 64));
        options.put(SHUFFLE_SERVICE, GpuShuffleServiceFactory.class.getName());
        return options;
    }

    /** The same without the column cache, so that every pass of a benchmark reads the files. */
    public static Map<String, String> uncached() {
        Map<String, String> options = plugin();
        options.putAll(NO_CACHE);
        return options;
    }

    /** Flink without the plugin, tuned for analytic queries so that it makes a fair baseline. */
    public static Map<String, String> stock() {
        Map<String, String> options = resources(CORES * 1024L, 2048, 512);
        options.put(GpuOptions.ENABLED.key(), "false");
        options.put("table.optimizer.runtime-filter.enabled", "true");
        options.put("table.optimizer.join.broadcast-threshold", String.valueOf(10 << 20));
        options.put("pipeline.object-reuse", "true");
        return options;
    }

    private static Map<String, String> resources(
            long managedMebibytes, long networkMebibytes, long shuffleReadMebibytes) {
        Map<String, String> options = new TreeMap<>(SHORT_SLOT_WAITS);
        options.put("taskmanager.numberOfTaskSlots", String.valueOf(CORES));
        options.put("parallelism.default", String.valueOf(CORES));
        options.put("taskmanager.memory.managed.size", managedMebibytes + "m");
        options.put("taskmanager.memory.network.min", networkMebibytes + "m");
        options.put("taskmanager.memory.network.max", networkMebibytes + "m");
        options.put(
                "taskmanager.memory.framework.off-heap.batch-shuffle.size",
                shuffleReadMebibytes + "m");
        return options;
    }
}
