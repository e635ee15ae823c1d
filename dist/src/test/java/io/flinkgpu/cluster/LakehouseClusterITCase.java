package io.flinkgpu.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Paimon and Iceberg on a cluster of processes, where only the job has their jars. It uses the GPU
 * if there is one.
 */
@Tag("gpu")
@Tag("slow")
class LakehouseClusterITCase {
    private static final Path PAIMON = BuildOutput.jobLibrary("paimon-flink-2.2");
    private static final String READ = "SELECT * FROM paimon.`default`.t WHERE id > 1";

    @TempDir static Path folder;
    private static boolean hasGpu;
    private static FlinkHome home;
    private static Path configuration;
    private static ProcessCluster cluster;
    private static ChildProcess taskManager;

    @TempDir private Path warehouse;

    @BeforeAll
    static void start() throws Exception {
        hasGpu = ProcessCluster.hasGpu();
        home = new FlinkHome(folder).install(BuildOutput.pluginJar());
        for (Path jar : BuildOutput.libraries()) {
            if (hasGpu && jar.getFileName().toString().startsWith("cudf-")) {
                home.install(jar);
            }
        }
        assertThat(home.classpath())
                .noneMatch(jar -> jar.getFileName().toString().matches("(paimon|iceberg)-.*"));
        cluster = new ProcessCluster(home, Map.of("heartbeat.interval", "500ms"));
        taskManager = cluster.startTaskManager(Map.of());
        configuration = Files.createDirectories(folder.resolve("conf"));
        Files.writeString(
                configuration.resolve("config.yaml"),
                """
                rest.address: 127.0.0.1
                execution.target: remote
                execution.runtime-mode: batch
                sql-client.execution.result-mode: tableau
                table.dml-sync: true
                table.gpu.batch-size: 8kb
                table.gpu.placement: always
                table.gpu.engine: %s
                rest.port: %d
                """
                        .formatted(hasGpu ? "cudf" : "host", cluster.restAddress().getPort()));
    }

    @AfterAll
    static void stop() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    void aJobThatBundlesBothCopiesBetweenThemAndChangesNeitherIfItIsKilled() throws Exception {
        try (ChildProcess client =
                runWithBoth(
                        "CREATE DATABASE iceberg.db",
                        "CREATE TABLE paimon.`default`.latest (id INT, name STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1')",
                        "CREATE TABLE paimon.`default`.history (id INT, name STRING) WITH ('target-file-size' = '1kb')",
                        "CREATE TABLE iceberg.db.copied (id INT, name STRING) WITH ('write.target-file-size-bytes' = '1000')",
                        "INSERT INTO paimon.`default`.latest VALUES (1, 'old'), (2, 'old')",
                        "INSERT INTO paimon.`default`.latest VALUES (2, 'new'), (3, 'new')",
                        "INSERT INTO iceberg.db.copied SELECT * FROM paimon.`default`.latest",
                        "INSERT INTO paimon.`default`.history SELECT * FROM iceberg.db.copied",
                        // Only the connectors read Avro.
                        "INSERT INTO paimon.`default`.history /*+ OPTIONS('file.format' = 'avro') */ VALUES (4, 'avro')",
                        "INSERT INTO iceberg.db.copied /*+ OPTIONS('write-format' = 'avro') */ VALUES (4, 'avro')",
                        "CREATE TABLE endless (id INT, name STRING) WITH ('connector' = 'datagen', 'rows-per-second' = '2000', 'number-of-rows' = '1000000000')",
                        """
                        EXECUTE STATEMENT SET BEGIN
                        INSERT OVERWRITE paimon.`default`.history SELECT * FROM endless;
                        INSERT OVERWRITE iceberg.db.copied SELECT * FROM endless;
                        END""")) {
            client.awaitOutput(Pattern.compile("(?s)GpuSink.*paimon.*GpuSink.*iceberg"));
            awaitUncommittedFiles(client, warehouse.resolve("paimon/default.db/history"));
            awaitUncommittedFiles(client, warehouse.resolve("iceberg/db/copied"));
            taskManager.kill();
            taskManager = cluster.startTaskManager(Map.of());
            assertThat(client.awaitExit()).isNotZero();
        }

        try (ChildProcess client =
                runWithBoth(
                        "SELECT * FROM paimon.`default`.history FULL JOIN iceberg.db.copied USING (id, name)")) {
            QueryClient.Result read = new QueryClient(client).await();

            assertThat(read.plan())
                    .contains(
                            "GpuScan(table=[paimon.default.history]",
                            "GpuScan(table=[iceberg.db.copied]");
            assertThat(read.rows())
                    .containsExactlyInAnyOrder(
                            "+I[1, old]", "+I[2, new]", "+I[3, new]", "+I[4, avro]");
            assertThat(hasGpu ? read.report().cudfTasks() : read.report().hostTasks()).isPositive();
        }
    }

    /** Flink gives a thread no jar from ADD JAR, and Iceberg finds its classes in no other way. */
    @Test
    void theSqlClientAddsPaimonsJar() throws Exception {
        Path script =
                Files.writeString(
                        warehouse.resolve("script.sql"),
                        String.join(";\n", writeAndReadPaimon()) + ";\nEXPLAIN " + READ + ";\n");

        try (ChildProcess client = home.startSqlClient("-f", script.toString())) {
            client.awaitExit();

            assertThat(client.output())
                    .containsPattern("2 \\| +two \\|")
                    .contains("1 row in set", "GpuScan(table=[paimon.default.t]");
        }
    }

    @Test
    void anUnknownReleaseStaysOnFlink() throws Exception {
        Path version = warehouse.resolve("version.jar");
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(version))) {
            jar.putNextEntry(
                    new JarEntry("META-INF/maven/org.apache.paimon/paimon-core/pom.properties"));
            jar.write("version=2.1.0".getBytes(StandardCharsets.UTF_8));
        }
        List<String> statements = new ArrayList<>(writeAndReadPaimon());
        statements.add(0, "ADD JAR '%s'".formatted(version));

        QueryClient.Result read =
                cluster.submit(Map.of("table.dml-sync", "true"), statements).await();

        assertThat(read.rows()).containsExactly("+I[2, two]");
        assertThat(read.plan())
                .contains("the version of Paimon is 2.1.0, and the plugin knows only 2.0")
                .doesNotContain("GpuScan");
    }

    private List<String> writeAndReadPaimon() {
        return List.of(
                "ADD JAR '%s'".formatted(PAIMON),
                createPaimonCatalog(),
                "CREATE TABLE paimon.`default`.t (id INT, name STRING) PARTITIONED BY (name)",
                "INSERT INTO paimon.`default`.t VALUES (1, 'one'), (2, 'two')",
                READ);
    }

    private String createPaimonCatalog() {
        return "CREATE CATALOG paimon WITH ('type' = 'paimon', 'warehouse' = '%s')"
                .formatted(warehouse.resolve("paimon").toUri());
    }

    /** Iceberg's warehouse has no scheme, so its files are opened by the connector. */
    private ChildProcess runWithBoth(String... statements) throws Exception {
        Stream<String> first =
                Stream.of(
                        "--configDir",
                        configuration.toString(),
                        createPaimonCatalog(),
                        "CREATE CATALOG iceberg WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '%s')"
                                .formatted(warehouse.resolve("iceberg")));
        return home.runJob(
                List.of(),
                QueryClient.class,
                List.of(PAIMON, BuildOutput.jobLibrary("iceberg-flink-runtime-2.1")),
                Stream.concat(first, Stream.of(statements)).toArray(String[]::new));
    }

    /** The four committed rows cannot fill more than four files. */
    private static void awaitUncommittedFiles(ChildProcess client, Path table) throws Exception {
        while (countParquetFiles(table) <= 4) {
            assertThat(client.isAlive()).as(client.output()).isTrue();
            Thread.sleep(100);
        }
    }

    private static long countParquetFiles(Path table) throws IOException {
        try (Stream<Path> files = Files.walk(table)) {
            return files.filter(file -> file.toString().endsWith(".parquet")).count();
        }
    }
}
