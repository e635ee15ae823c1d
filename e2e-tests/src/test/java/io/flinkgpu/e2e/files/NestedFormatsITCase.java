package io.flinkgpu.e2e.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries of nested columns in ORC, JSON lines and Arrow use GpuScan, and get Flink's rows. */
@OnEachEngine
class NestedFormatsITCase {
    private static final String COLUMNS =
            "id INT, device ROW<os STRING, seen TIMESTAMP(%d)>, attrs MAP<STRING, INT>, items ARRAY<ROW<title STRING, price DECIMAL(10, 2)>>";

    /**
     * The last one reads microseconds in a TIMESTAMP(3), which Flink keeps until it stores a row.
     */
    private static final List<String> QUERIES =
            List.of(
                    "SELECT id, attrs, items, MAP_KEYS(attrs) FROM events",
                    "SELECT e.device.os, device IS NULL, attrs['b'], price FROM events e, UNNEST(items) AS i(title, price)",
                    "SELECT id, EXTRACT(MICROSECOND FROM e.device.seen) FROM events e");

    @TempDir Path folder;
    @Parameter private EngineKind engine;

    @AfterEach
    void checkLeaks() throws InterruptedException {
        Session.assertNoLeaks();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'connector' = 'filesystem', 'format' = 'orc'",
                "'connector' = 'filesystem', 'format' = 'json'",
                "'connector' = 'arrow'"
            })
    void readsWhatFlinkWrote(String format) throws Exception {
        String table = "CREATE TABLE %s (%s) WITH (" + format + ", 'path' = '" + folder + "')";
        Session session =
                new Session(Cluster.GPU_SHUFFLE, engine, 2)
                        .execute(table.formatted("written", COLUMNS.formatted(6)))
                        .execute(table.formatted("events", COLUMNS.formatted(3)))
                        .set("table.gpu.enabled", "false")
                        .execute(
                                """
                                INSERT INTO written SELECT n,
                                  CASE WHEN n <> 2 THEN ROW(REPEAT('é', n), TIMESTAMP '2024-02-29 10:00:00.001002') END,
                                  CASE WHEN n <> 3 THEN MAP['a', n, 'b', NULLIF(n, 1), 'c', 0, 'd', -n] END,
                                  CASE WHEN n <> 4 THEN ARRAY[ROW('x', n / 4.0), ROW('y', NULLIF(n, 2) / 4.0)] END
                                FROM (VALUES 1, 2, 3, 4, 5) AS t (n)""")
                        .set("table.gpu.enabled", "true");

        for (String query : QUERIES) {
            assertThat(session.plan(query)).contains("GpuScan");
            assertThat(session.queryOnEngine(query).sortedRows())
                    .as(query)
                    .isNotEmpty()
                    .isEqualTo(session.queryOnStockFlink(query).sortedRows());
        }
        assertThat(session.queryOnEngine("SELECT * FROM written").report().hostEvaluatedRows())
                .isZero();
    }
}
