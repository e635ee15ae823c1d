package io.flinkgpu.benchmarks.process;

import java.util.Map;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.entrypoint.ClusterEntrypoint;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;

/**
 * The main class of a {@link WorkerCluster}'s JobManager, which runs until its parent process hangs
 * up. It picks its ports as it binds them, since another socket may take a port that was picked
 * earlier. The parent learns a port by asking for the key of its option.
 */
@Internal
public final class JobManagerProcess {
    private JobManagerProcess() {}

    /** The argument is the folder of config.yaml. */
    public static void main(String[] arguments) {
        ParentChannel.exitAfter(
                () -> {
                    Configuration options =
                            GlobalConfiguration.loadConfiguration(arguments[0])
                                    .set(JobManagerOptions.PORT, 0)
                                    .set(RestOptions.BIND_PORT, "0");
                    ClusterEntrypoint cluster = new StandaloneSessionClusterEntrypoint(options);
                    cluster.startCluster();
                    Map<String, Integer> ports =
                            Map.of(
                                    JobManagerOptions.PORT.key(), cluster.getRpcPort(),
                                    RestOptions.PORT.key(), cluster.getRestPort());
                    ParentChannel.answer(
                            key -> Objects.requireNonNull(ports.get(key), key).toString());
                });
    }
}
