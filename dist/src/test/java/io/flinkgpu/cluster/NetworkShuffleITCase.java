package io.flinkgpu.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.flinkgpu.shuffle.GpuShuffleServiceFactory;
import io.flinkgpu.shuffle.transport.ucx.UcxLibrary;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exchanges between two TaskManager processes that run the packaged jar. */
@Tag("slow")
class NetworkShuffleITCase {
    private static final long ROWS = 200_000;
    private static final String NUMBERS =
            """
            CREATE TABLE numbers (id BIGINT) WITH (
              'connector' = 'datagen', 'rows-per-second' = '100000000', 'scan.parallelism' = '2',
              'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '%1$d',
              'number-of-rows' = '%1$d')
            """
                    .formatted(ROWS);
    private static final String ANSWER = "+I[%d, %d]".formatted(ROWS, ROWS * (ROWS + 1));

    @TempDir Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"ucx", "tcp"})
    void tpchAgreesWithDuckDbAndLeavesEmptyStores(String transport) throws Exception {
        assumeAvailable(transport);
        String output =
                bench(
                        "tpch",
                        "--scale=0.01",
                        "--engines=plugin,duckdb",
                        "--passes=1",
                        "--time-limit=300",
                        "-Dtaskmanager.gpu.shuffle.transport=" + transport,
                        "-Dexecution.batch.adaptive.auto-parallelism.avg-data-volume-per-task=64k");

        assertThat(output).contains("All answers agree.");
        assertThat(output.lines().filter(line -> line.matches("plugin +1 +q\\d+ .*")))
                .hasSize(22)
                .allMatch(line -> line.endsWith("= duckdb"));
        assertThat(output.lines().filter(line -> line.startsWith("A host worker")))
                .hasSize(2)
                .allMatch(line -> line.endsWith("It holds nothing."))
                .noneMatch(line -> line.contains(" 0.0 MB over " + transport));
    }

    @Test
    void theShuffleBenchmarkTimesFetchesAndAQuery() throws Exception {
        assertThat(
                        bench(
                                "shuffle",
                                "--scale=0.01",
                                "--transports=tcp,inline",
                                "--passes=2",
                                "--parallelism=2,1"))
                .containsPattern("Fetches over tcp: [\\d.]+ GB/s")
                .contains("Q18 over inline, parallelism 1: ", "Every answer = duckdb")
                .contains("Speed-up of tcp over inline");
    }

    /** The consumer stops at its first batch, with most blocks still in the other process. */
    @ParameterizedTest
    @ValueSource(strings = {"ucx", "tcp"})
    void aJobOutlivesAFrozenAndAKilledPeerAndACancelledOneLeavesNothing(String transport)
            throws Exception {
        assumeAvailable(transport);
        try (ProcessCluster cluster = start(transport, "5s")) {
            List<ChildProcess> workers =
                    List.of(cluster.startObservedTaskManager(), cluster.startObservedTaskManager());

            Stopped job = runToGate(cluster, workers, "cancel");
            job.peer().freeze();
            job.openGate();
            cancelRunningJob(cluster);
            assertThat(job.client().process().awaitExit()).isNotZero();
            job.peer().thaw();
            assertHoldNothing(workers);

            int loggedBefore = cluster.jobManager().output().length();
            job = runToGate(cluster, workers, "freeze");
            job.peer().freeze();
            job.openGate();
            cluster.jobManager()
                    .awaitOutput(
                            Pattern.compile(
                                    "Cannot fetch block .* "
                                            + transport
                                            + " to .* no answer within"),
                            loggedBefore);
            job.peer().thaw();
            assertThat(job.client().await().rows()).containsExactly(ANSWER);
            assertHoldNothing(workers);

            job = runToGate(cluster, workers, "kill");
            job.peer().kill();
            job.openGate();
            assertThat(job.client().await().rows()).containsExactly(ANSWER);
            assertHoldNothing(List.of(job.consumer()));
        }
    }

    @Test
    void aBroadcastCrossesOnceToEachTaskManager() throws Exception {
        try (ProcessCluster cluster = start("tcp", "2min")) {
            List<ChildProcess> workers =
                    List.of(cluster.startObservedTaskManager(), cluster.startObservedTaskManager());
            // One file gives one block, and eight tasks on two TaskManagers join with it.
            String files =
                    "CREATE TABLE ids (id BIGINT) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'sink.parallelism' = '1', 'path' = '"
                            + folder.resolve("ids")
                            + "')";
            QueryClient.Result result =
                    cluster.submit(
                                    Map.of(
                                            "table.dml-sync",
                                            "true",
                                            "table.gpu.batch-size",
                                            "8m",
                                            "parallelism.default",
                                            "8",
                                            "execution.batch.adaptive.auto-parallelism.enabled",
                                            "false"),
                                    List.of(
                                            NUMBERS,
                                            files,
                                            "INSERT INTO ids SELECT id FROM numbers",
                                            "SELECT /*+ BROADCAST(b) */ a.id + b.id FROM (SELECT id FROM ids WHERE MOD(id, 1000000) <= 16) a JOIN ids b ON a.id = b.id"))
                            .await();

            assertThat(result.plan()).containsPattern("Gpu.*(?i)broadcast");
            assertThat(result.rows())
                    .containsExactlyInAnyOrderElementsOf(
                            LongStream.rangeClosed(1, 16)
                                    .mapToObj(id -> "+I[" + 2 * id + "]")
                                    .toList());
            assertThat(result.report().hostTasks()).isEqualTo(16);
            assertThat(
                            List.of(
                                    ObservedTaskManager.ask(workers.get(0)),
                                    ObservedTaskManager.ask(workers.get(1))))
                    .containsExactlyInAnyOrder(
                            new ObservedTaskManager.Report(0, ""),
                            new ObservedTaskManager.Report(1, ""));
        }
    }

    /** A job whose only consumer task waits at the gate. */
    private record Stopped(
            QueryClient client, ChildProcess consumer, ChildProcess peer, Path gate) {
        void openGate() throws IOException, InterruptedException {
            long before = count(consumer, Gate.PASSED);
            Files.createFile(gate);
            while (count(consumer, Gate.PASSED) == before) {
                Thread.sleep(20);
            }
        }
    }

    private Stopped runToGate(ProcessCluster cluster, List<ChildProcess> workers, String name)
            throws Exception {
        Path gate = folder.resolve(name);
        long[] before = {count(workers.get(0), Gate.WAITING), count(workers.get(1), Gate.WAITING)};
        QueryClient client =
                cluster.submit(
                        Map.of(
                                "pipeline.classpaths",
                                Gate.class
                                        .getProtectionDomain()
                                        .getCodeSource()
                                        .getLocation()
                                        .toString()),
                        List.of(
                                NUMBERS,
                                "CREATE TEMPORARY FUNCTION gate AS '" + Gate.class.getName() + "'",
                                "SELECT /*+ SHUFFLE_HASH(b) */ COUNT(*), SUM(gate(a.id + b.id, '"
                                        + gate
                                        + "')) FROM numbers a JOIN numbers b ON a.id = b.id"));
        while (client.process().isAlive()) {
            for (int i = 0; i < 2; i++) {
                if (count(workers.get(i), Gate.WAITING) > before[i]) {
                    return new Stopped(client, workers.get(i), workers.get(1 - i), gate);
                }
            }
            Thread.sleep(100);
        }
        throw new AssertionError("The job never came to the gate:\n" + client.process().output());
    }

    private static long count(ChildProcess process, String line) throws IOException {
        return process.output().lines().filter(line::equals).count();
    }

    private ProcessCluster start(String transport, String timeout)
            throws IOException, InterruptedException {
        Map<String, String> options = new TreeMap<>();
        options.put("shuffle-service-factory.class", GpuShuffleServiceFactory.class.getName());
        options.put("taskmanager.gpu.shuffle.transport", transport);
        options.put("taskmanager.gpu.shuffle.timeout", timeout);
        options.put("taskmanager.numberOfTaskSlots", "1");
        options.put("table.gpu.placement", "always");
        options.put("table.gpu.batch-size", "16k");
        options.put("heartbeat.interval", "1s");
        options.put("restart-strategy.type", "fixed-delay");
        options.put("restart-strategy.fixed-delay.attempts", "30");
        return new ProcessCluster(new FlinkHome(folder).install(BuildOutput.pluginJar()), options);
    }

    private static void cancelRunningJob(ProcessCluster cluster) throws Exception {
        String job =
                cluster.jobManager()
                        .awaitOutput(
                                Pattern.compile(
                                        "\\((\\w{32})\\) switched from state CREATED to RUNNING"))
                        .group(1);
        HttpRequest cancel =
                HttpRequest.newBuilder(
                                cluster.restAddress().resolve("/jobs/" + job + "?mode=cancel"))
                        .method("PATCH", HttpRequest.BodyPublishers.noBody())
                        .build();
        assertThat(
                        HttpClient.newHttpClient()
                                .send(cancel, HttpResponse.BodyHandlers.ofString())
                                .statusCode())
                .isEqualTo(202);
        cluster.jobManager()
                .awaitOutput(
                        Pattern.compile(job + "\\) switched from state CANCELLING to CANCELED"));
    }

    private static void assertHoldNothing(List<ChildProcess> workers) throws Exception {
        for (ChildProcess worker : workers) {
            assertThat(ObservedTaskManager.ask(worker).leaks()).isEmpty();
        }
    }

    private String bench(String... arguments) throws Exception {
        ProcessBuilder command =
                new ProcessBuilder(
                                BuildOutput.checkout().resolve("bin/flink-gpu").toString(), "bench")
                        .directory(folder.toFile());
        command.command().addAll(List.of(arguments));
        command.command()
                .addAll(List.of("--workers=host,host", "--data=" + folder.resolve("data")));
        command.environment()
                .put("FLINK_GPU_JAVA_OPTS", "-XX:+UseSerialGC " + ChildProcess.QUICK_START);
        try (ChildProcess process = new ChildProcess(command, folder.resolve("output.log"))) {
            assertThat(process.awaitExit()).as(process.output()).isZero();
            return process.output();
        }
    }

    private static void assumeAvailable(String transport) {
        Optional<String> reason =
                transport.equals("ucx") ? UcxLibrary.unavailableReason() : Optional.empty();
        if (Boolean.getBoolean("flinkgpu.test.requireUcx")) {
            assertThat(reason).as("why there is no UCX").isEmpty();
        }
        assumeTrue(reason.isEmpty(), () -> "Needs UCX: " + reason.orElseThrow());
    }
}
