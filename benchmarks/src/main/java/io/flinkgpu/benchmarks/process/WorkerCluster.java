package io.flinkgpu.benchmarks.process;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.benchmarks.session.SessionCluster;
import io.flinkgpu.runtime.batch.Scope;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.ClusterOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.messages.webmonitor.ClusterOverview;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.util.FlinkRuntimeException;

/**
 * A standalone Flink session cluster on loopback, for benchmarks that exchange data between
 * processes. It has one process for the JobManager and one for each TaskManager.
 */
@Internal
public final class WorkerCluster implements SessionCluster {
    private static final String LOOPBACK = "127.0.0.1";
    private static final long JOB_MANAGER_HEAP_BYTES = 2L << 30;
    private static final Duration START_PATIENCE = Duration.ofMinutes(5);

    private final Configuration configuration;
    private final JavaProcess jobManager;
    private final List<JavaProcess> taskManagers = new ArrayList<>();

    /**
     * Starts the processes with these Flink options, and waits until every worker has registered.
     */
    public WorkerCluster(Workers workers, Map<String, String> options) {
        configuration = onLoopback(options);
        jobManager =
                new JavaProcess(
                        workers.logs().resolve("job-manager.log"),
                        JobManagerProcess.class,
                        JOB_MANAGER_HEAP_BYTES,
                        false,
                        configuration,
                        List.of());
        try {
            for (ConfigOption<Integer> port : List.of(JobManagerOptions.PORT, RestOptions.PORT)) {
                configuration.set(port, Integer.parseInt(jobManager.ask(port.key())));
            }
            for (int i = 0; i < workers.engines().size(); i++) {
                taskManagers.add(workers.start(i, TaskManagerProcess.class, configuration.toMap()));
            }
            awaitWorkers();
        } catch (Exception e) {
            close();
            throw new FlinkRuntimeException("Cannot start the cluster of processes", e);
        }
    }

    private static Configuration onLoopback(Map<String, String> options) {
        Configuration configuration = Configuration.fromMap(options);
        Stream.of(
                        RestOptions.ADDRESS,
                        RestOptions.BIND_ADDRESS,
                        JobManagerOptions.ADDRESS,
                        JobManagerOptions.BIND_HOST,
                        TaskManagerOptions.HOST,
                        TaskManagerOptions.BIND_HOST)
                .forEach(address -> configuration.set(address, LOOPBACK));
        return configuration
                // A worker may call before the resource manager has taken up its work.
                .set(ClusterOptions.ERROR_REGISTRATION_DELAY, Duration.ofMillis(200))
                .set(DeploymentOptions.TARGET, "remote");
    }

    private void awaitWorkers() throws Exception {
        Instant deadline = Instant.now().plus(START_PATIENCE);
        Configuration once =
                new Configuration(configuration).set(RestOptions.RETRY_MAX_ATTEMPTS, 0);
        try (RestClusterClient<String> client = new RestClusterClient<>(once, "benchmark")) {
            while (client.getClusterOverview()
                            .thenApply(ClusterOverview::getNumTaskManagersConnected)
                            .exceptionally(notYet -> 0)
                            .get()
                    < taskManagers.size()) {
                jobManager.checkAlive();
                for (JavaProcess taskManager : taskManagers) {
                    taskManager.checkAlive();
                }
                checkState(Instant.now().isBefore(deadline), "The workers have not registered");
                Thread.sleep(200);
            }
        }
    }

    @Override
    public TableEnvironment newSession() {
        return TableEnvironment.create(
                EnvironmentSettings.newInstance()
                        .inBatchMode()
                        .withConfiguration(new Configuration(configuration))
                        .build());
    }

    /** Sets the time zone of the workers' JVMs. */
    public void useZone(ZoneId zone) throws InterruptedException {
        for (JavaProcess taskManager : taskManagers) {
            taskManager.ask(zone.getId());
        }
    }

    /** Call it when no job runs. */
    public List<WorkerReport> reports() throws InterruptedException {
        List<WorkerReport> reports = new ArrayList<>();
        for (JavaProcess taskManager : taskManagers) {
            reports.add(WorkerReport.decode(taskManager.ask("")));
        }
        return reports;
    }

    @Override
    public void close() {
        taskManagers.forEach(JavaProcess::dismiss);
        try (Scope scope = new Scope()) {
            scope.own(jobManager);
            taskManagers.forEach(scope::own);
        }
    }
}
