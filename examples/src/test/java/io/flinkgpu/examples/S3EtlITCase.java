package io.flinkgpu.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.GpuOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.Test;

/** Runs sql/s3-etl.sql with Flink's S3 plugin. */
class S3EtlITCase {
    @Test
    void writesEachYearsRevenueTwiceOver() throws Exception {
        try (S3Server s3 = new S3Server()) {
            s3.serveFlink();
            runScript();
        }
    }

    private static void runScript() throws Exception {
        TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inBatchMode());
        List<String> statements =
                Stream.of(
                                Files.readString(Path.of("sql/s3-etl.sql"))
                                        .replaceAll("(?m)^(--|SET ).*$", "")
                                        .strip()
                                        .split(";"))
                        .toList();
        statements.subList(0, 2).forEach(tables::executeSql);
        tables.executeSql(
                        """
            INSERT INTO sales VALUES (1, DATE '2024-12-30', 1, 39.00), (1, DATE '2025-01-06', 2, 35.50),
              (1, DATE '2025-01-07', 1, 0.25), (2, DATE '2025-01-07', 0, 24.99)
            """)
                .await();

        // So few rows would stay on Flink.
        tables.getConfig().set(GpuOptions.PLACEMENT, GpuOptions.Placement.ALWAYS);
        String etl = statements.get(2);
        assertThat(tables.explainSql(etl)).contains("GpuScan", "GpuAggregate", "GpuSink");
        tables.executeSql(etl).await();
        tables.executeSql(etl).await();

        tables.getConfig().set(GpuOptions.ENABLED, false);
        assertThat(
                        CollectionUtil.iteratorToList(
                                tables.executeSql("SELECT * FROM yearly_revenue").collect()))
                .map(Row::toString)
                .containsExactlyInAnyOrder("+I[1, 39.00, 2024]", "+I[1, 71.25, 2025]");
    }
}
