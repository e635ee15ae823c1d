package io.flinkgpu.cluster;

import static io.flinkgpu.cluster.BuildOutput.PARQUET;
import static io.flinkgpu.cluster.BuildOutput.bundled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.flinkgpu.runtime.stage.JobReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.io.network.NettyShuffleServiceFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What ran on a Flink before the plugin was installed still runs. */
@Tag("slow")
class OtherJobsITCase {
    private static final String CONFIG =
            """
            execution.target: local
            parallelism.default: 1
            rest.address: 127.0.0.1
            rest.bind-address: 127.0.0.1
            rest.bind-port: 0
            table.gpu.placement: always
            """;

    private static FlinkHome home;

    @TempDir Path folder;

    @BeforeAll
    static void install(@TempDir Path root) throws Exception {
        home = FlinkHome.asDistributed(root, CONFIG);
        ProcessBuilder command =
                new ProcessBuilder(
                        BuildOutput.checkout().resolve("bin/flink-gpu").toString(),
                        "install",
                        "--no-cudf",
                        root.toString());
        command.environment().remove("HADOOP_CLASSPATH");
        succeeded(new ChildProcess(command, root.resolve("install.log")));
    }

    @Test
    void flinkStartsUnderAUserIdWithNoNameAndReadsParquet() throws Exception {
        assumeTrue(ChildProcess.canRunNameless(), "This machine allows no user namespaces");

        assertThat(
                        succeeded(
                                home.runJob(
                                        ChildProcess.NAMELESS,
                                        BundlingJobs.Sql.class,
                                        List.of(),
                                        "table.gpu.enabled=true",
                                        table("t", "lzo"),
                                        table("u", "lz4"),
                                        "INSERT INTO t VALUES 40",
                                        "INSERT INTO u VALUES 2",
                                        "EXPLAIN SELECT SUM(n) FROM t",
                                        "SELECT SUM(n) FROM t")))
                .contains("GpuScan", " 42 |");
    }

    @Test
    void flinksOwnPlannerGetsStatisticsFromThePluginsParquet() throws Exception {
        assertThat(
                        run(
                                BundlingJobs.Sql.class,
                                List.of(),
                                "table.gpu.enabled=false",
                                table("t", "snappy"),
                                "INSERT INTO t VALUES 1, 2, 3",
                                "EXPLAIN ESTIMATED_COST SELECT n FROM t"))
                .containsPattern("TableSourceScan.*rowcount = 3.0,")
                .doesNotContain("Reporting statistics failed");
    }

    @Test
    void aStreamingSessionGetsParquetFromThePluginUntilItAddsItsOwn() throws Exception {
        List<String> statements = new ArrayList<>(List.of("execution.runtime-mode=streaming"));
        List<String> inserts = new ArrayList<>();
        for (String codec : List.of("snappy", "gzip", "zstd", "lz4_raw")) {
            statements.add(table(codec, codec));
            inserts.add("INSERT INTO %s VALUES %d;".formatted(codec, 700 + inserts.size()));
        }
        statements.add("EXECUTE STATEMENT SET BEGIN " + String.join(" ", inserts) + " END");
        statements.add("SELECT n FROM snappy");
        bundled(PARQUET).forEach(jar -> statements.add("ADD JAR '" + jar + "'"));
        statements.add("SELECT n + 100 FROM snappy");

        assertThat(run(BundlingJobs.Sql.class, List.of(), statements.toArray(String[]::new)))
                .contains(" 700 |", " 701 |", " 702 |", " 703 |")
                .contains(" 800 |", " 801 |", " 802 |", " 803 |");
    }

    @Test
    void aJobBundlesFlinksParquetFormatWithAvroAndHadoop() throws Exception {
        assertThat(
                        run(
                                BundlingJobs.AvroParquet.class,
                                BuildOutput.avroParquet(),
                                folder.toString()))
                .contains("GpuScan", " 55 |");
    }

    @Test
    void aJobBundlesArrowWithItsNettyAllocator() throws Exception {
        assertThat(run(BundlingJobs.Arrow.class, BuildOutput.arrow()))
                .contains("vector [7]", "batch [[1, 2], [a, b]]");
    }

    @ParameterizedTest
    @CsvSource({"zz-last.jar, true", "off-the-classpath, false"})
    void thePluginRunsFromAnyPlaceInLibAndFlinkRunsWithoutIt(String newName, boolean active)
            throws Exception {
        Path plugin =
                home.classpath().stream()
                        .filter(jar -> jar.endsWith(BuildOutput.pluginJar().getFileName()))
                        .findFirst()
                        .orElseThrow();
        Path moved = Files.move(plugin, plugin.resolveSibling(newName));
        try {
            String query = "SELECT SUM(n) FROM (VALUES 40, 2) AS t (n)";
            String output =
                    run(
                            BundlingJobs.Sql.class,
                            List.of(),
                            // A local cluster reads this from the session.
                            "shuffle-service-factory.class="
                                    + NettyShuffleServiceFactory.class.getName(),
                            "EXPLAIN " + query,
                            query);

            assertThat(output).contains(" 42 |").doesNotContain("not active");
            assertThat(output.contains("GpuAggregate")).as(output).isEqualTo(active);
        } finally {
            Files.move(moved, plugin);
        }
    }

    @Test
    void underAnotherVersionJobsRunOnStockFlinkAndEachProcessSaysSoOnce() throws Exception {
        // This jar is where Flink keeps its version.
        FlinkHome other =
                new FlinkHome(folder)
                        .install(BuildOutput.pluginJar())
                        .install(BuildOutput.jobLibrary("flink-annotations"), "a-version.jar");
        Map<String, String> installed =
                Map.of(
                        "shuffle-service-factory.class",
                        "io.flinkgpu.shuffle.GpuShuffleServiceFactory",
                        "table.gpu.placement",
                        "always");
        try (ProcessCluster cluster = new ProcessCluster(other, installed)) {
            ChildProcess taskManager = cluster.startTaskManager(Map.of());
            QueryClient.Result result =
                    cluster.submit(Map.of(), List.of("SELECT SUM(n) FROM (VALUES 40, 2) AS t (n)"))
                            .await();

            assertThat(result.rows()).containsExactly("+I[42]");
            assertThat(result.report()).isEqualTo(new JobReport(0, 0, 0));
            assertThat(List.of(result.log(), cluster.jobManager().output(), taskManager.output()))
                    .allSatisfy(
                            log ->
                                    assertThat(log.lines())
                                            .filteredOn(line -> line.contains(" io.flinkgpu."))
                                            .filteredOn(line -> line.contains("ERROR"))
                                            .singleElement()
                                            .asString()
                                            .contains(
                                                    "for Flink 2.1 to 2.3, and this is Flink 1.20"));
        }
    }

    /** All such tables are one folder. */
    private String table(String name, String codec) {
        return "CREATE TABLE %s (n INT) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'parquet.compression' = '%s', 'path' = '%s')"
                .formatted(name, codec, folder);
    }

    private static String run(Class<?> program, List<Path> bundled, String... arguments)
            throws Exception {
        return succeeded(home.runJob(List.of(), program, bundled, arguments));
    }

    private static String succeeded(ChildProcess process) throws IOException, InterruptedException {
        try (process) {
            return process.awaitSuccess();
        }
    }
}
