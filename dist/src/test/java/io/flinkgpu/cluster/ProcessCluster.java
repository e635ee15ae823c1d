package io.flinkgpu.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.Prerequisites;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/**
 * A standalone session cluster on loopback: a JobManager, TaskManagers and clients, each a process.
 */
public final class ProcessCluster implements AutoCloseable {
    private static final String LOOPBACK = "127.0.0.1";
    private static final Pattern RPC_PORT =
            Pattern.compile("Actor system started at \\S+:(\\d+)\\R");
    private static final Pattern REST_PORT =
            Pattern.compile("Rest endpoint listening at \\S+:(\\d+)\\R");
    private static final Pattern REGISTERED =
            Pattern.compile("Successful registration at resource manager");

    private final FlinkHome home;
    private final Map<String, String> options = defaults();
    private final List<ChildProcess> processes = new ArrayList<>();
    private final ChildProcess jobManager;

    /** Starts the JobManager. Every process of the cluster gets the options. */
    public ProcessCluster(FlinkHome home, Map<String, String> clusterOptions)
            throws IOException, InterruptedException {
        this.home = home;
        options.putAll(clusterOptions);
        jobManager = own(home.start(StandaloneSessionClusterEntrypoint.class, options, List.of()));
        try {
            options.put("jobmanager.rpc.port", jobManager.awaitOutput(RPC_PORT).group(1));
            options.put("rest.port", jobManager.awaitOutput(REST_PORT).group(1));
        } catch (Throwable e) {
            close();
            throw e;
        }
    }

    /** Whether this machine has a usable GPU. It fails in a run that requires one, if not. */
    static boolean hasGpu() {
        boolean hasGpu = Prerequisites.cudfUnavailableReason().isEmpty();
        assertThat(hasGpu || !Boolean.getBoolean("flinkgpu.test.requireGpu"))
                .as("a GPU is required")
                .isTrue();
        return hasGpu;
    }

    public ChildProcess jobManager() {
        return jobManager;
    }

    /** Starts one more TaskManager, with options of its own, and waits until it has registered. */
    public ChildProcess startTaskManager(Map<String, String> ownOptions)
            throws IOException, InterruptedException {
        ChildProcess taskManager =
                own(home.start(TaskManagerRunner.class, with(ownOptions), List.of()));
        taskManager.awaitOutput(REGISTERED);
        return taskManager;
    }

    /**
     * Starts one more TaskManager, which has the test's functions and {@link
     * ObservedTaskManager#ask}.
     */
    public ChildProcess startObservedTaskManager()
            throws IOException, InterruptedException, URISyntaxException {
        ChildProcess taskManager =
                own(home.start(ObservedTaskManager.class, options, List.of(testClasses())));
        taskManager.awaitOutput(REGISTERED);
        return taskManager;
    }

    /** Starts a client that runs the statements, of which the last is a query. It does not wait. */
    public QueryClient submit(Map<String, String> sessionOptions, List<String> statements)
            throws IOException, URISyntaxException {

        return new QueryClient(
                own(
                        home.start(
                                QueryClient.class,
                                with(sessionOptions),
                                List.of(testClasses()),
                                statements.toArray(String[]::new))));
    }

    public URI restAddress() {
        return URI.create("http://" + LOOPBACK + ":" + options.get("rest.port"));
    }

    static Path testClasses() throws URISyntaxException {
        return Path.of(
                QueryClient.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    private ChildProcess own(ChildProcess process) {
        processes.add(process);
        return process;
    }

    private Map<String, String> with(Map<String, String> more) {
        Map<String, String> all = new TreeMap<>(options);
        all.putAll(more);
        return all;
    }

    /** Flink's scripts work out every memory component; without them each must be given. */
    private static Map<String, String> defaults() {
        Map<String, String> options = new TreeMap<>();
        for (String address :
                List.of(
                        "jobmanager.rpc.address",
                        "jobmanager.bind-host",
                        "rest.address",
                        "rest.bind-address",
                        "taskmanager.host",
                        "taskmanager.bind-host")) {
            options.put(address, LOOPBACK);
        }
        options.put("jobmanager.rpc.port", "0");
        options.put("rest.bind-port", "0");
        options.put("execution.target", "remote");
        options.put("parallelism.default", "2");
        options.put("taskmanager.numberOfTaskSlots", "2");
        options.put("taskmanager.cpu.cores", "2");
        Map.of(
                        "framework.heap.size", "128m",
                        "framework.off-heap.size", "128m",
                        "task.heap.size", "768m",
                        "task.off-heap.size", "512m",
                        "managed.size", "256m",
                        "network.min", "128m",
                        "network.max", "128m",
                        "jvm-metaspace.size", "256m",
                        "jvm-overhead.min", "192m",
                        "jvm-overhead.max", "192m")
                .forEach((component, size) -> options.put("taskmanager.memory." + component, size));
        return options;
    }

    @Override
    public void close() {
        processes.forEach(ChildProcess::close);
    }
}
