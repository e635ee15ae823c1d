package io.flinkgpu.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Installs into Flink 2.1's own distribution, and uses it in each way that Flink offers, through
 * Flink's scripts. The steps share one cluster, and the tables that the first one writes.
 */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RealDistributionITCase {
    private static final String QUERY = "SELECT * FROM revenue ORDER BY revenue DESC, name LIMIT 2";
    private static final String ROWS = "\\| +mug \\| +72.90 \\|\\R\\| +kettle \\| +71.00 \\|";
    private static final List<String> GPU_NODES = List.of("GpuScan", "GpuHashJoin", "GpuAggregate");

    @TempDir static Path folder;
    private static RealFlink flink;
    private static Map<Path, Long> filesBefore;
    private static String example;
    private static Path jobs;

    @BeforeAll
    static void installAndStart() throws Exception {
        flink = new RealFlink(folder);
        example =
                Files.readString(BuildOutput.checkout().resolve("examples/sql/top-products.sql"))
                        .replaceAll("(?m)^--.*", "")
                        .replace("/tmp/flink-gpu-example", folder.toString());
        jobs = folder.resolve("jobs.jar");
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(
                        System.out,
                        System.err,
                        "cf",
                        jobs.toString(),
                        "-C",
                        ProcessCluster.testClasses().toString(),
                        "io");
        filesBefore = Checksums.of(flink.root());

        assertThat(flinkGpu("install", "--no-cudf", "--off-heap", "1g"))
                .contains("Installed into Flink 2.1");
        flink.run("bin/start-cluster.sh");
    }

    @AfterAll
    static void stop() throws Exception {
        if (flink != null) {
            flink.run("bin/stop-cluster.sh");
        }
    }

    @Test
    @Order(1)
    void theSqlClientRunsABatchScriptOnThePluginAndAStreamingJobWithoutIt() throws Exception {
        Path script =
                Files.writeString(
                        folder.resolve("script.sql"),
                        "SET 'pipeline.name' = 'batch';"
                                + example
                                + """
                                SET 'table.gpu.enabled' = 'false';
                                SET 'pipeline.name' = 'stock';
                                %s;
                                RESET 'table.gpu.enabled';
                                SET 'execution.runtime-mode' = 'streaming';
                                SET 'pipeline.name' = 'streaming';
                                SELECT SUM(quantity) AS total FROM sales;
                                """
                                        .formatted(QUERY));

        String output = flink.run("bin/sql-client.sh", "-f", script.toString());

        assertThat(output)
                .doesNotContain("[ERROR]")
                .contains(GPU_NODES)
                .containsPattern("(?s)" + ROWS + ".*" + ROWS + ".*\\+U \\| +22 \\|");
        assertThat(vertices("batch")).anyMatch(name -> name.matches("(?s).*Gpu.*HashJoin.*"));
        assertThat(vertices("stock")).isNotEmpty().noneMatch(name -> name.contains("Gpu"));
        assertThat(vertices("streaming"))
                .anyMatch(name -> name.contains("GroupAggregate"))
                .noneMatch(name -> name.contains("Gpu"));
    }

    @Test
    @Order(2)
    void theSqlGatewayServesFlinksJdbcDriver() throws Exception {
        String classpath =
                String.join(
                        File.pathSeparator,
                        jobs.toString(),
                        BuildOutput.jobLibrary("flink-sql-jdbc-driver").toString(),
                        "opt/*",
                        "lib/*");
        try (ChildProcess gateway =
                flink.start(List.of("bin/sql-gateway.sh", "start-foreground"))) {
            gateway.awaitOutput(Pattern.compile("Rest endpoint listening"));

            String output =
                    flink.run(
                            withStatements(
                                    Path.of(System.getProperty("java.home"), "bin", "java")
                                            .toString(),
                                    "-XX:TieredStopAtLevel=1",
                                    "-cp",
                                    classpath,
                                    JdbcClient.class.getName(),
                                    flink.jdbcUrl(),
                                    "SET 'execution.runtime-mode' = 'batch'",
                                    "SET 'pipeline.name' = 'jdbc'"));

            assertThat(output).contains(GPU_NODES).containsPattern(ROWS);
        }
        assertThat(vertices("jdbc")).anyMatch(name -> name.matches("(?s).*Gpu.*HashJoin.*"));
    }

    @Test
    @Order(3)
    void flinkRunUsesThePluginEvenIfItsJarComesLast() throws Exception {
        Path plugin = RealFlink.only(flink.root().resolve("lib"), "flink-gpu-*.jar");
        Path last = Files.move(plugin, plugin.resolveSibling("zz.jar"));
        try {
            String output =
                    flink.run(
                            withStatements(
                                    "bin/flink",
                                    "run",
                                    "--class",
                                    BundlingJobs.Sql.class.getName(),
                                    jobs.toString(),
                                    "pipeline.name=run"));

            assertThat(output)
                    .contains(GPU_NODES)
                    .containsPattern(ROWS)
                    .doesNotContain("not active");
        } finally {
            Files.move(last, plugin);
        }
        assertThat(vertices("run")).anyMatch(name -> name.matches("(?s).*Gpu.*HashJoin.*"));
    }

    @Test
    @Order(4)
    void jobsBundleTheirOwnParquetAvroAndArrow() throws Exception {
        assertThat(
                        runJob(
                                BundlingJobs.AvroParquet.class,
                                BuildOutput.avroParquet(),
                                folder.resolve("avro").toString()))
                .contains("GpuScan", " 55 |");
        runJob(BundlingJobs.Arrow.class, BuildOutput.arrow());

        assertThat(RealFlink.only(folder.resolve("scratch"), "*taskexecutor*.out"))
                .content()
                .contains("vector [7]", "batch [[1, 2], [a, b]]");
    }

    @Test
    @Order(5)
    void pyFlinkRunsAPythonFunctionBetweenGpuNodes() throws Exception {
        List<String> command =
                new ArrayList<>(
                        List.of(
                                flink.python().toString(),
                                ProcessCluster.testClasses()
                                        .resolve("shouted_revenue.py")
                                        .toString()));
        command.addAll(definitions());

        assertThat(flink.run(command))
                .containsPattern(
                        "(?s)Optimized Execution Plan.*GpuAggregate.*PythonCalc.*GpuHashJoin")
                .containsPattern(ROWS.replace("mug", "MUG!").replace("kettle", "KETTLE!"));
    }

    /** As in a container: in the foreground, and under a user id with no name where that can be. */
    @Test
    @Order(6)
    void applicationModeRunsThePlugin() throws Exception {
        flink.run("bin/stop-cluster.sh");
        Files.copy(jobs, Files.createDirectory(flink.root().resolve("usrlib")).resolve("jobs.jar"));
        List<String> user = ChildProcess.canRunNameless() ? ChildProcess.NAMELESS : List.of();
        List<String> application =
                withStatements(
                        "bin/standalone-job.sh",
                        "start-foreground",
                        "--job-classname",
                        BundlingJobs.Sql.class.getName(),
                        "pipeline.name=application");

        try (ChildProcess jobManager = flink.start(concat(user, application));
                ChildProcess taskManager =
                        flink.start(
                                concat(user, List.of("bin/taskmanager.sh", "start-foreground")))) {
            // The JobManager's log comes between the rows.
            assertThat(jobManager.awaitSuccess().replaceAll("(?m)^\\d{4}-.*\\R", ""))
                    .contains(GPU_NODES)
                    .containsPattern(ROWS);
            assertThat(taskManager.output()).containsPattern("Gpu.*HashJoin.*RUNNING to FINISHED");
        }
    }

    @Test
    @Order(7)
    void doctorRunsAQueryWithTheInstalledJars() throws Exception {
        assertThat(flinkGpu("doctor"))
                .containsPattern("ok +Flink +2\\.1")
                .containsPattern("ok +classpath")
                .containsPattern("ok +Parquet")
                .containsPattern("ok +query");
    }

    @Test
    @Order(8)
    void undoRestoresEveryByte() throws Exception {
        assertThat(Checksums.of(flink.root())).isNotEqualTo(filesBefore);
        flinkGpu("install", "--undo");
        assertThat(Checksums.of(flink.root())).isEqualTo(filesBefore);
    }

    /** The example's tables and its view. */
    private static List<String> definitions() {
        return Stream.of(example.split(";"))
                .map(String::strip)
                .filter(sql -> sql.startsWith("CREATE"))
                .toList();
    }

    private static List<String> withStatements(String... command) {
        return concat(concat(List.of(command), definitions()), List.of("EXPLAIN " + QUERY, QUERY));
    }

    private static List<String> concat(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private static String runJob(Class<?> program, List<Path> bundled, String... arguments)
            throws Exception {
        List<String> command =
                new ArrayList<>(List.of("bin/flink", "run", "--class", program.getName()));
        bundled.forEach(jar -> command.addAll(List.of("--classpath", jar.toUri().toString())));
        command.add(jobs.toString());
        return flink.run(concat(command, List.of(arguments)));
    }

    /** The names of the vertices of all jobs of this name. */
    private static List<String> vertices(String jobName) throws Exception {
        List<String> names = new ArrayList<>();
        for (JsonNode job : flink.rest().get("/jobs/overview").get("jobs")) {
            if (job.get("name").asText().equals(jobName)) {
                names.addAll(
                        flink.rest()
                                .workers(JobID.fromHexString(job.get("jid").asText()))
                                .keySet());
            }
        }
        return names;
    }

    private static String flinkGpu(String... arguments) throws Exception {
        List<String> command =
                concat(
                        List.of(
                                BuildOutput.checkout()
                                        .resolve("bin/flink-gpu")
                                        .toAbsolutePath()
                                        .toString()),
                        List.of(arguments));
        return flink.run(concat(command, List.of(flink.root().toString())));
    }
}
