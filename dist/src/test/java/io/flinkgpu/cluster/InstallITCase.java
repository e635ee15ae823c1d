package io.flinkgpu.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.benchmarks.session.EngineUse;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessUtils;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The life of one installation, from the tarball to its removal. The steps share one cluster. */
@Tag("gpu")
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class InstallITCase {
    private static final String CONFIG =
            """
        # Nested, as in Flink's distribution.
        env:
          java:
            opts:
              all: --add-opens=java.base/java.nio=ALL-UNNAMED
        taskmanager:
          numberOfTaskSlots: 2
          memory:
            process:
              size: 1728m  # all of it
        rest:
          address: 127.0.0.1
        metrics.fetcher.update-interval: 100ms
        web.refresh-interval: 100ms
        """;
    private static final Set<String> GPU_WORKER = Set.of("with-gpu");
    private static final Set<String> CPU_WORKER = Set.of("without-gpu");
    private static final String JOIN =
            """
        SELECT name, SUM(quantity) FROM sales JOIN products USING (product_id) GROUP BY name ORDER BY name
        """;
    private static final List<Row> JOINED =
            List.of(Row.of("kettle", 3), Row.of("mug", 18), Row.of("teapot", 1));

    @TempDir static Path folder;
    private static boolean hasGpu;
    private static Path unpacked;
    private static Path root;
    private static FlinkHome home;
    private static Map<Path, Long> filesBefore;
    private static ProcessCluster cluster;
    private static RestApi rest;

    @BeforeAll
    static void installAndStart() throws Exception {
        hasGpu = ProcessCluster.hasGpu();
        run(0, "tar", "xzf", BuildOutput.tarball().toString());
        unpacked = folder.resolve("flink-gpu-" + BuildOutput.version());
        root = folder.resolve("flink");
        home = FlinkHome.asDistributed(root, CONFIG);
        FixedGpuDriver.installInto(root.resolve("plugins"));
        filesBefore = Checksums.of(root);
        assertThat(flinkGpu(0, "install", "--off-heap", "1g", "flink"))
                .contains("Installed into Flink 2.3", "cudf-", "zstd-jni-", "jna-")
                .doesNotContain("parquet", "hadoop");

        // As Flink's scripts do, work out a TaskManager's memory from the file.
        Configuration installed =
                GlobalConfiguration.loadConfiguration(root.resolve("conf").toString());
        Map<String, String> options = new TreeMap<>(installed.toMap());
        options.putAll(
                ConfigurationUtils.parseTmResourceDynamicConfigs(
                        TaskExecutorProcessUtils.generateDynamicConfigsStr(
                                TaskExecutorProcessUtils.processSpecFromConfig(installed))));
        cluster = new ProcessCluster(home, options);
        rest = new RestApi(cluster.restAddress());
        cluster.startTaskManager(
                Map.of(
                        "taskmanager.resource-id", "with-gpu",
                        "external-resources", "gpu",
                        "external-resource.gpu.amount", "1",
                        "external-resource.gpu.driver-factory.class",
                                FixedGpuDriver.class.getName(),
                        "external-resource.gpu.param.index", gpuIndex()));
    }

    @AfterAll
    static void stop() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    @Order(1)
    void doctorRunsAQueryWithTheInstalledJars() throws Exception {
        assertThat(flinkGpu(0, "doctor", "flink"))
                .containsPattern("ok +classpath")
                .containsPattern("ok +memory")
                .containsPattern("ok +shuffle")
                .containsPattern("ok +Parquet")
                .containsPattern("ok +query .* on the " + (hasGpu ? "GPU" : "host engine"));
    }

    @Test
    @Order(2)
    void theStockSqlClientRunsTheExampleOnThePluginAndAStreamingJobWithoutIt() throws Exception {
        Path script =
                Files.writeString(
                        folder.resolve("script.sql"),
                        Files.readString(unpacked.resolve("examples/sql/top-products.sql"))
                                        .replace("/tmp/flink-gpu-example", folder.toString())
                                + """
            SET 'execution.runtime-mode' = 'streaming';
            SET 'parallelism.default' = '1';
            SET 'pipeline.name' = 'unbounded';
            CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '3');
            SELECT SUM(n) AS total FROM numbers;
            """);
        try (ChildProcess client =
                home.startSqlClient(
                        "-Drest.port=" + cluster.restAddress().getPort(),
                        "-f",
                        script.toString())) {
            assertThat(client.awaitExit()).as(client.output()).isZero();
            assertThat(client.output())
                    .doesNotContain("[ERROR]")
                    .contains("GpuScan", "GpuHashJoin", "GpuAggregate")
                    .containsPattern("mug \\| +72.90 \\|\\R\\| +kettle \\| +71.00 \\|")
                    .containsPattern("(?s)\\+I \\| +1 \\|.*-U \\| +3 \\|.*\\+U \\| +6 \\|");
        }
        Map<String, Set<String>> vertices = new HashMap<>();
        for (JsonNode job : rest.get("/jobs/overview").get("jobs")) {
            vertices.computeIfAbsent(job.get("name").asText(), name -> new HashSet<>())
                    .addAll(rest.workers(JobID.fromHexString(job.get("jid").asText())).keySet());
        }
        assertThat(vertices.remove("unbounded"))
                .anyMatch(name -> name.contains("GroupAggregate"))
                .noneMatch(name -> name.contains("Gpu"));
        assertThat(vertices.toString()).containsPattern("Gpu\\[\\d+] Scan\\(sales\\) > Calc");
    }

    @Test
    @Order(3)
    void theTaskManagerReportsItsEngineAndItsGpu() throws Exception {
        JsonNode metrics =
                rest.await(
                        "/taskmanagers/with-gpu/metrics?get=gpu.engine,gpu.deviceIndex,gpu.hostBudget,gpu.spilledBytes",
                        "gpu.spilledBytes");
        Map<String, String> values = new HashMap<>();
        metrics.forEach(
                metric -> values.put(metric.get("id").asText(), metric.get("value").asText()));
        assertThat(values)
                .isEqualTo(
                        Map.of(
                                "gpu.engine",
                                hasGpu ? "cudf" : "host",
                                "gpu.deviceIndex",
                                gpuIndex(),
                                "gpu.hostBudget",
                                String.valueOf(1 << 30),
                                "gpu.spilledBytes",
                                "0"));
    }

    @Test
    @Order(4)
    void aRunningStageReportsItsSteps() throws Exception {
        TableEnvironment session = session(Map.of());
        session.executeSql(
                "CREATE TABLE slow (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '10', 'number-of-rows' = '100000')");
        JobClient job = session.executeSql("SELECT MAX(n) FROM slow").getJobClient().orElseThrow();
        try {
            String path = "/jobs/" + job.getJobID();
            String vertex = rest.await(path, "RowToGpu").get("vertices").get(0).get("id").asText();
            assertThat(
                            rest.await(path + "/vertices/" + vertex + "/metrics", "permitWaitNanos")
                                    .findValuesAsText("id"))
                    .anyMatch(id -> id.matches(".*Gpu.*\\.gpu\\.step\\.RowToGpu_\\d+\\.rows"));
        } finally {
            job.cancel().get();
        }
    }

    @Test
    @Order(5)
    void aRequestThatNoWorkerMeetsFails() {
        assertThatThrownBy(
                        () ->
                                mixed("joins-only", Map.of("slot.request.timeout", "1s"))
                                        .executeSql(JOIN))
                .hasMessageContaining(
                        "No worker can run this job's tasks that ask for 1 of the external resource 'cpu-worker'")
                .hasMessageContaining("{gpu=1.0} with 512 MiB");
    }

    @Test
    @Order(6)
    void withJoinsOnlyTheGpuWorkerGetsTheJoinAndNoScan() throws Exception {
        cluster.startTaskManager(
                Map.of(
                        "taskmanager.resource-id",
                        "without-gpu",
                        "external-resources",
                        "cpu-worker",
                        "external-resource.cpu-worker.amount",
                        "2"));
        Map<String, Set<String>> workers =
                workers(mixed("joins-only", Map.of()).executeSql(JOIN), JOINED);

        assertThat(workers.keySet())
                .filteredOn(name -> name.contains("Scan("))
                .hasSize(2)
                .noneMatch(name -> name.contains("Join"));
        assertThat(workers.keySet()).anyMatch(name -> name.contains("HashJoin"));
        workers.forEach(
                (name, ran) ->
                        assertThat(ran)
                                .as(name)
                                .isEqualTo(name.contains("HashJoin") ? GPU_WORKER : CPU_WORKER));
    }

    @Test
    @Order(7)
    void otherwiseTheGpuWorkerGetsEveryStage() throws Exception {
        Map<String, Set<String>> workers =
                workers(mixed("always", Map.of()).executeSql(JOIN), JOINED);

        assertThat(workers)
                .hasSizeGreaterThan(2)
                .allSatisfy((name, ran) -> assertThat(ran).as(name).isEqualTo(GPU_WORKER));
    }

    @Test
    @Order(8)
    void cpuTasksFeedTheGpuWorkerBatchesAndTakeItsRows() throws Exception {
        TableEnvironment session = mixed("always", Map.of("table.gpu.disabled", "scan,sort"));
        Map<String, Set<String>> workers = workers(session.executeSql(JOIN), JOINED);

        assertThat(workers.keySet())
                .filteredOn(name -> name.contains("RowToGpu > Exchange"))
                .hasSize(2)
                .allMatch(name -> name.startsWith("Source: "));
        assertThat(workers.keySet()).anyMatch(name -> name.startsWith("Sort["));
        workers.forEach(
                (name, ran) ->
                        assertThat(ran)
                                .as(name)
                                .isEqualTo(name.startsWith("Gpu[") ? GPU_WORKER : CPU_WORKER));
    }

    @Test
    @Order(9)
    void theWriterThatASinkAddsRunsOnTheCpuWorker() throws Exception {
        TableEnvironment session = mixed("always", Map.of());
        session.executeSql(
                "CREATE TABLE nowhere (name STRING, quantity INT) WITH ('connector' = 'blackhole')");
        Map<String, Set<String>> workers =
                workers(session.executeSql("INSERT INTO nowhere " + JOIN), List.of(Row.of(-1L)));

        assertThat(workers.keySet()).anyMatch(name -> name.contains("Writer"));
        workers.forEach(
                (name, ran) ->
                        assertThat(ran)
                                .as(name)
                                .isEqualTo(name.contains("Writer") ? CPU_WORKER : GPU_WORKER));
    }

    @Test
    @Order(10)
    void thePluginsJarHasAllThatArrowNeeds() throws Exception {
        Path files = Files.createDirectory(folder.resolve("arrow"));
        for (CodecType codec : List.of(CodecType.LZ4_FRAME, CodecType.ZSTD)) {
            try (BufferAllocator allocator = new RootAllocator();
                    IntVector numbers = new IntVector("n", allocator);
                    VectorSchemaRoot batch = VectorSchemaRoot.of(numbers);
                    ArrowFileWriter writer =
                            new ArrowFileWriter(
                                    batch,
                                    null,
                                    Channels.newChannel(
                                            Files.newOutputStream(files.resolve(codec.name()))),
                                    Map.of(),
                                    IpcOption.DEFAULT,
                                    CommonsCompressionFactory.INSTANCE,
                                    codec)) {
                IntStream.range(0, 1000).forEach(row -> numbers.setSafe(row, 7));
                batch.setRowCount(1000);
                writer.writeBatch();
            }
        }
        TableEnvironment session = session(Map.of());
        session.executeSql(
                "CREATE TABLE sevens (n INT) WITH ('connector' = 'arrow', 'path' = '%s')"
                        .formatted(files));
        session.executeSql("INSERT INTO sevens VALUES 1").await();

        assertThat(
                        CollectionUtil.iteratorToList(
                                session.executeSql("SELECT SUM(n) FROM sevens").collect()))
                .containsExactly(Row.of(14001));
    }

    @Test
    @Order(11)
    void undoRestoresEveryByte() throws Exception {
        cluster.close();
        assertThat(Checksums.of(root)).isNotEqualTo(filesBefore);
        assertThat(flinkGpu(0, "install", "--undo", "flink")).contains("config.yaml is as it was");
        assertThat(Checksums.of(root)).isEqualTo(filesBefore);
        assertThat(flinkGpu(1, "doctor", "flink"))
                .containsPattern("FAIL +classpath .*\\R +-> run: flink-gpu install flink");
    }

    /** Without a GPU any index will do, and one that is not the default proves more. */
    private static String gpuIndex() {
        return hasGpu ? "0" : "3";
    }

    private static Map<String, Set<String>> workers(TableResult result, List<Row> expected)
            throws Exception {
        assertThat(CollectionUtil.iteratorToList(result.collect())).isEqualTo(expected);
        JobClient job = result.getJobClient().orElseThrow();
        assertThat(EngineUse.awaitReport(job).cudfTasks() > 0).as("cuDF ran").isEqualTo(hasGpu);
        rest.await("/jobs/" + job.getJobID(), "\"state\":\"FINISHED\"");
        return rest.workers(job.getJobID());
    }

    private static TableEnvironment mixed(String placement, Map<String, String> more) {
        Map<String, String> options = new HashMap<>(more);
        options.put(GpuOptions.MIXED_GPU_SHARE.key(), "0.5");
        options.put(GpuOptions.PLACEMENT.key(), placement);
        return session(options);
    }

    /** A session in this JVM, with the tables that the example has written. */
    private static TableEnvironment session(Map<String, String> more) {
        Configuration options =
                GlobalConfiguration.loadConfiguration(root.resolve("conf").toString())
                        .set(DeploymentOptions.TARGET, "remote")
                        .set(RestOptions.PORT, cluster.restAddress().getPort())
                        .set(CoreOptions.DEFAULT_PARALLELISM, 2)
                        // This JVM plans with Flink's own Parquet format, so its jobs bring it.
                        .set(
                                PipelineOptions.CLASSPATHS,
                                BuildOutput.bundled(BuildOutput.PARQUET).stream()
                                        .map(jar -> jar.toUri().toString())
                                        .toList())
                        .set(GpuOptions.PLACEMENT, GpuOptions.Placement.ALWAYS);
        more.forEach(options::setString);
        TableEnvironment session =
                TableEnvironment.create(
                        EnvironmentSettings.newInstance()
                                .inBatchMode()
                                .withConfiguration(options)
                                .build());
        Map.of("products", "name STRING", "sales", "quantity INT")
                .forEach(
                        (table, column) ->
                                session.executeSql(
                                        "CREATE TABLE %s (product_id INT, %s) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '%s')"
                                                .formatted(table, column, folder.resolve(table))));
        return session;
    }

    private static String flinkGpu(int exitCode, String... arguments) throws Exception {
        return run(
                exitCode,
                Stream.concat(
                                Stream.of(unpacked.resolve("bin/flink-gpu").toString()),
                                Stream.of(arguments))
                        .toArray(String[]::new));
    }

    private static String run(int exitCode, String... command) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().remove("HADOOP_CLASSPATH");
        try (ChildProcess process =
                new ChildProcess(builder, Files.createTempFile(folder, "output", ".log"))) {
            assertThat(process.awaitExit()).as(process.output()).isEqualTo(exitCode);
            return process.output();
        }
    }
}
