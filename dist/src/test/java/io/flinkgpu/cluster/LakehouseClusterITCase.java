package io.flinkgpu.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Paimon and Iceberg on a cluster of processes, where only the job has their jars. */
@Tag("slow")
class LakehouseClusterITCase {
    private static final Map<String, String> SESSION =
            Map.of("table.dml-sync", "true", "table.gpu.placement", "always");

    @TempDir private Path folder;

    @Test
    void rowsPassThroughBothWithConnectorsFromAddJar() throws Exception {
        FlinkHome home = new FlinkHome(folder.resolve("flink")).install(BuildOutput.pluginJar());
        assertThat(home.classpath())
                .noneMatch(jar -> jar.getFileName().toString().matches("(paimon|iceberg)-.*"));

        try (ProcessCluster cluster = new ProcessCluster(home, Map.of())) {
            cluster.startTaskManager(Map.of());
            QueryClient.Result written =
                    cluster.submit(
                                    SESSION,
                                    withCatalogs(
                                            "CREATE DATABASE iceberg.db",
                                            "CREATE TABLE paimon.`default`.latest (id INT, name STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1')",
                                            "CREATE TABLE paimon.`default`.history (id INT, name STRING)",
                                            "CREATE TABLE iceberg.db.copied (id INT, name STRING)",
                                            "INSERT INTO paimon.`default`.latest VALUES (1, 'old'), (2, 'old')",
                                            "INSERT INTO paimon.`default`.latest VALUES (2, 'new'), (3, 'new')",
                                            "INSERT INTO iceberg.db.copied SELECT * FROM paimon.`default`.latest"))
                            .await();
            QueryClient.Result read =
                    cluster.submit(
                                    SESSION,
                                    withCatalogs(
                                            "INSERT INTO paimon.`default`.history SELECT * FROM iceberg.db.copied",
                                            // Only the connectors read Avro.
                                            "INSERT INTO paimon.`default`.history /*+ OPTIONS('file.format' = 'avro') */ VALUES (4, 'avro')",
                                            "INSERT INTO iceberg.db.copied /*+ OPTIONS('write-format' = 'avro') */ VALUES (4, 'avro')",
                                            "SELECT * FROM paimon.`default`.history JOIN iceberg.db.copied USING (id, name)"))
                            .await();

            assertThat(written.plan()).contains("GpuScan(table=[paimon.default.latest]", "GpuSink");
            assertThat(read.plan())
                    .contains(
                            "GpuScan(table=[paimon.default.history]",
                            "GpuScan(table=[iceberg.db.copied]");
            assertThat(read.rows())
                    .containsExactlyInAnyOrder(
                            "+I[1, old]", "+I[2, new]", "+I[3, new]", "+I[4, avro]");
            assertThat(read.report().hostTasks()).isPositive();
        }
    }

    /** Iceberg's warehouse has no scheme, so its files are opened by the connector. */
    private List<String> withCatalogs(String... statements) {
        return Stream.concat(
                        Stream.of(
                                "ADD JAR '%s'"
                                        .formatted(BuildOutput.jobLibrary("paimon-flink-2.2")),
                                "ADD JAR '%s'"
                                        .formatted(
                                                BuildOutput.jobLibrary(
                                                        "iceberg-flink-runtime-2.1")),
                                "CREATE CATALOG paimon WITH ('type' = 'paimon', 'warehouse' = '%s')"
                                        .formatted(folder.resolve("paimon").toUri()),
                                "CREATE CATALOG iceberg WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '%s')"
                                        .formatted(folder.resolve("iceberg"))),
                        Stream.of(statements))
                .toList();
    }
}
