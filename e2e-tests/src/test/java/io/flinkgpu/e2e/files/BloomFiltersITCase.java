package io.flinkgpu.e2e.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.stage.StepMetric;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A join's keys skip row groups by the Bloom filters of other writers. Each file has three row
 * groups with the same ranges, and only the second has the rare row. pyarrow 25 wrote one of them,
 * with groups of 100 rows, no dictionaries and {@code bloom_filter_options} for every column.
 */
class BloomFiltersITCase {
    private static final String COLUMNS =
            " (tiny TINYINT, big BIGINT, code STRING, amount DECIMAL(9, 2), sold DATE)";

    /** DuckDB rounds the size of a row group up to this. */
    private static final long DUCKDB_GROUP_ROWS = 2048;

    private static Session session;

    @BeforeAll
    static void write(@TempDir Path data) throws Exception {
        Path pyarrow = Path.of("src/test/resources/files/bloom-pyarrow.parquet").toAbsolutePath();
        Path duckDb = data.resolve("bloom-duckdb.parquet");
        Path rare = data.resolve("bloom-rare.parquet");
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement()) {
            statement.execute("COPY (FROM '%s' WHERE big = 5) TO '%s'".formatted(pyarrow, rare));
            statement.execute(
                    "COPY (SELECT v.* FROM range(%d) r(i) JOIN (SELECT DISTINCT * FROM '%s') v ON v.big = IF(i = 3000, 5, 1 + i %% 2 * 8) ORDER BY i) TO '%s' (ROW_GROUP_SIZE %d)"
                            .formatted(3 * DUCKDB_GROUP_ROWS, pyarrow, duckDb, DUCKDB_GROUP_ROWS));
        }
        session =
                new Session(Cluster.GPU_SHUFFLE, EngineKind.HOST, Cluster.SLOTS)
                        .execute("CREATE TABLE by_pyarrow" + COLUMNS + Shop.parquet(pyarrow))
                        .execute("CREATE TABLE by_duckdb" + COLUMNS + Shop.parquet(duckDb))
                        .execute("CREATE TABLE rare" + COLUMNS + Shop.parquet(rare));
    }

    @ParameterizedTest
    @ValueSource(strings = {"tiny", "big", "code", "amount", "sold"})
    void readsOnlyTheRowGroupWithTheKey(String key) throws Exception {
        assertThat(List.of(scannedRows("by_pyarrow", key), scannedRows("by_duckdb", key)))
                .containsExactly(100L, DUCKDB_GROUP_ROWS);
        Session.assertNoLeaks();
    }

    private static long scannedRows(String table, String key) throws Exception {
        Outcome outcome =
                session.queryOnEngine(
                        "SELECT /*+ BROADCAST(rare) */ t.* FROM %s t JOIN rare ON t.%s = rare.%2$s"
                                .formatted(table, key));

        assertThat(outcome.rows()).containsExactly("-5 | 5 | 'é5' | -1.25 | 1960-01-05");
        return outcome.steps().stream()
                .filter(step -> step.label().description().matches("GpuScan.*" + table + ".*"))
                .mapToLong(step -> step.count(StepMetric.ROWS))
                .sum();
    }
}
