package io.flinkgpu.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.formats.scan.HostDecodedFiles;
import io.flinkgpu.lakehouse.scan.TableScan;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Writes and reads Paimon and Iceberg tables whose data files are on S3. A run that requires a GPU
 * uses cuDF, and any other the host engine.
 */
@Tag("gpu")
class LakehouseOnS3ITCase {
    private static final String QUERY = "SELECT store, SUM(amount) FROM sales GROUP BY store";

    private final TableEnvironment tables =
            TableEnvironment.create(EnvironmentSettings.inBatchMode());

    @Test
    void paimonThroughFlinksS3Plugin(@TempDir Path metadata) throws Exception {
        try (S3Server s3 = new S3Server()) {
            s3.serveFlink();
            tables.executeSql(
                    "CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = '%s', 'resolving-file-io.enabled' = 'true')"
                            .formatted(metadata.toUri()));

            writeAndRead(
                    s3,
                    "'data-file.external-paths' = 's3://your-bucket/paimon', 'data-file.external-paths.strategy' = 'round-robin'");
        }
    }

    /** Only the catalog has the keys. */
    @Test
    void icebergWithItsOwnCredentials(@TempDir Path metadata) throws Exception {
        // The server does not know the checksums that new clients send.
        System.setProperty("aws.requestChecksumCalculation", "WHEN_REQUIRED");
        try (S3Server s3 = new S3Server()) {
            tables.executeSql(
                    """
                    CREATE CATALOG lake WITH (
                      'type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '%s',
                      'io-impl' = 'org.apache.iceberg.io.ResolvingFileIO', 'client.region' = 'us-east-1',
                      's3.endpoint' = '%s', 's3.path-style-access' = 'true',
                      's3.access-key-id' = '%s', 's3.secret-access-key' = '%s')"""
                            .formatted(
                                    metadata.toUri(),
                                    s3.endpoint(),
                                    S3Server.ACCESS_KEY,
                                    S3Server.SECRET_KEY));

            writeAndRead(s3, "'write.data.path' = 's3://your-bucket/iceberg'");
        } finally {
            System.clearProperty("aws.requestChecksumCalculation");
        }
    }

    private void writeAndRead(S3Server s3, String tableOptions) throws Exception {
        tables.getConfig()
                .set("table.gpu.placement", "always")
                .set("parallelism.default", "1")
                .set(
                        "table.gpu.engine",
                        Boolean.getBoolean("flinkgpu.test.requireGpu") ? "cudf" : "host");
        tables.executeSql("CREATE DATABASE lake.shop");
        tables.executeSql("USE lake.shop");
        tables.executeSql(
                "CREATE TABLE sales (store STRING, amount INT) PARTITIONED BY (store) WITH (%s)"
                        .formatted(tableOptions));
        String insert = "INSERT INTO sales VALUES ('north', 40), ('north', 2), ('south', 7)";
        assertThat(tables.explainSql(insert)).contains("GpuSink");
        tables.executeSql(insert).await();
        assertThat(s3.keys()).filteredOn(key -> key.endsWith(".parquet")).hasSize(2);

        assertThat(tables.explainSql(QUERY)).contains("GpuScan");
        TableResult result = tables.executeSql(QUERY);
        List<Row> rows = CollectionUtil.iteratorToList(result.collect());

        assertThat(
                        result.getJobClient()
                                .orElseThrow()
                                .getJobExecutionResult()
                                .get()
                                .getAllAccumulatorResults())
                .doesNotContainKeys(TableScan.CONNECTOR_SPLITS, HostDecodedFiles.ACCUMULATOR);
        tables.getConfig().set(GpuOptions.ENABLED, false);
        assertThat(rows)
                .containsExactlyInAnyOrder(Row.of("north", 42), Row.of("south", 7))
                .containsExactlyInAnyOrderElementsOf(
                        CollectionUtil.iteratorToList(tables.executeSql(QUERY).collect()));
    }
}
