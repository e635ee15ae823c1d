package io.flinkgpu.e2e.harness;

import io.flinkgpu.shuffle.GpuShuffleServiceFactory;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.shuffle.ShuffleServiceOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.util.TestStreamEnvironment;

/** The MiniClusters that all tests share, one for each way of exchanging blocks. */
public enum Cluster {
    /** Flink's own shuffle service, so that blocks travel inline. */
    STOCK_SHUFFLE,
    /** The plugin's, so that blocks stay in the engine. */
    GPU_SHUFFLE;

    public static final int SLOTS = Integer.getInteger("flinkgpu.test.slots", 3);

    private MiniCluster running;

    /**
     * The options that a client of this cluster would find in its config.yaml. System properties
     * override those under {@code taskmanager.}.
     */
    public Configuration configuration() {
        Configuration config =
                Configuration.fromMap(
                        Map.of(
                                "execution.runtime-mode",
                                "batch",
                                "table.local-time-zone",
                                "UTC",
                                "taskmanager.gpu.memory.size",
                                "4g",
                                "taskmanager.gpu.host-memory.size",
                                "2g",
                                "taskmanager.memory.managed.size",
                                "1536m",
                                "taskmanager.memory.network.min",
                                "384m",
                                "taskmanager.memory.network.max",
                                "384m"));
        // Flink's waits for slots, and for the readers of a failed task, would be most of the
        // tests' time.
        config.setString("slotmanager.requirement-check.delay", "0");
        config.setString("slot.request.max-interval", "0");
        config.setString("source.reader.close.timeout", "500");
        // Small inputs get as many tasks as large ones. Only the cluster's value counts.
        config.setString(
                "execution.batch.adaptive.auto-parallelism.avg-data-volume-per-task", "1b");
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("taskmanager."))
                .forEach(name -> config.setString(name, System.getProperty(name)));
        if (this == GPU_SHUFFLE) {
            config.set(
                    ShuffleServiceOptions.SHUFFLE_SERVICE_FACTORY_CLASS,
                    GpuShuffleServiceFactory.class.getName());
        }
        return config;
    }

    private synchronized MiniCluster started() {
        if (running == null) {
            Configuration config =
                    configuration()
                            .set(RestOptions.BIND_ADDRESS, "127.0.0.1")
                            .set(CoreOptions.TMP_DIRS, Scratch.newFolder("cluster").toString());
            MiniCluster cluster =
                    new MiniCluster(
                            new MiniClusterConfiguration.Builder()
                                    .setConfiguration(config)
                                    .setCommonBindAddress("127.0.0.1")
                                    .withRandomPorts()
                                    .setNumSlotsPerTaskManager(SLOTS)
                                    .build());
            try {
                cluster.start();
            } catch (Exception e) {
                throw new IllegalStateException("The MiniCluster did not start", e);
            }
            running = cluster;
        }
        return running;
    }

    StreamExecutionEnvironment newEnvironment(int parallelism) {
        return new TestStreamEnvironment(
                started(), configuration(), parallelism, List.of(), List.of());
    }
}
