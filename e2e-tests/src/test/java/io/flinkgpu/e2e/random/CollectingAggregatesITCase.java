package io.flinkgpu.e2e.random;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compares APPROX_COUNT_DISTINCT, PERCENTILE, ARRAY_AGG and COLLECT with stock Flink on seeded
 * rows.
 */
@Tag("no-assertions")
class CollectingAggregatesITCase {
    private static final int ROWS_IN_A_FILE = 8000;
    private static final String COLUMNS =
            "(id BIGINT, k INT, u INT, n INT, x DOUBLE, d DECIMAL(12, 2), s STRING, ts TIMESTAMP(3))";
    private static final String MIXED =
            "COUNT(*), PERCENTILE(x, 0.95), SUM(n), APPROX_COUNT_DISTINCT(id), PERCENTILE(x, ARRAY[0.5, 0.001]), COLLECT(n), ARRAY_SORT(ARRAY_AGG(n) FILTER (WHERE u < 40)), MAX(ts)";

    @TempDir static Path folder;

    @BeforeAll
    static void write() throws IOException {
        SplittableRandom random = new SplittableRandom(Long.getLong("flinkgpu.test.seed", 1));
        Files.createDirectory(folder.resolve("several"));
        for (int file = 0; file < 3; file++) {
            Files.write(
                    folder.resolve("several/" + file),
                    IntStream.range(file * ROWS_IN_A_FILE, (file + 1) * ROWS_IN_A_FILE)
                            .mapToObj(id -> line(id, random))
                            .toList());
        }
    }

    /** Most rows have the key 0, and those with the key 3 have no values. */
    private static String line(int id, SplittableRandom random) {
        int key = Math.max(0, random.nextInt(-20, 4));
        return Stream.of(
                        random.nextInt(-2, 7),
                        random.nextDouble(-5, 1000),
                        BigDecimal.valueOf(random.nextLong(-99_999, 999_999), 2),
                        "é".repeat(random.nextInt(40)) + random.nextInt(3000),
                        "2024-01-01 0%d:00:00.%06d"
                                .formatted(random.nextInt(4), random.nextInt(1_000_000)))
                .map(value -> key == 3 || random.nextInt(10) == 0 ? "null" : value.toString())
                .collect(
                        Collectors.joining(
                                ",", id + "," + key + "," + random.nextInt(900) + ",", ""));
    }

    private static Session session(EngineKind engine) {
        Session session = new Session(Cluster.GPU_SHUFFLE, engine, 2);
        Map.of("several", "several", "single", "several/0")
                .forEach(
                        (name, path) ->
                                session.execute(
                                        "CREATE TABLE %s %s WITH ('connector' = 'filesystem', 'format' = 'csv', 'csv.null-literal' = 'null', 'path' = '%s')"
                                                .formatted(name, COLUMNS, folder.resolve(path))));
        return session;
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    SELECT k, ARRAY_AGG(n) FROM single GROUP BY k | ARRAY_AGG depends on the order
                    SELECT ARRAY_DISTINCT(ARRAY_AGG(n))[1] FROM single GROUP BY k | ARRAY_AGG depends on the order
                    SELECT ARRAY_SORT(ARRAY_AGG(x)) FROM single GROUP BY k | ARRAY_AGG depends on the order
                    SELECT CARDINALITY(ARRAY_DISTINCT(ARRAY[ARRAY_AGG(n), ARRAY_AGG(u)])) FROM single GROUP BY k | ARRAY_AGG depends on the order
                    SELECT CAST(COLLECT(n) AS STRING) FROM several | shows the order in which
                    SELECT n, i FROM (SELECT COLLECT(n) AS m FROM single), UNNEST(m) WITH ORDINALITY AS t(n, i) | shows the order in which
                    SELECT n FROM (SELECT COLLECT(n) AS m FROM single), UNNEST(m) AS t(n) LIMIT 3 | shows the order in which
                    SELECT COLLECT(CAST(s AS BYTES)) FROM several | never treats two binary strings as equal
                    SELECT PERCENTILE(x, COALESCE(n / 10.0, 0.5)) FROM several | is not a constant
                    """)
    void staysOnFlinkWhereItsOwnOrderOrQuirksShow(String query, String reason) {
        assertThat(session(EngineKind.HOST).withDefaultPlacement().plan(query))
                .contains(reason)
                .doesNotContain("GpuAggregate");
    }

    @Nested
    @OnEachEngine
    class Queries {
        @Parameter private EngineKind engine;

        @AfterEach
        void nothingLeaks() throws InterruptedException {
            Session.assertNoLeaks();
        }

        @ParameterizedTest
        @ValueSource(
                strings = {
                    "SELECT k, APPROX_COUNT_DISTINCT(s), APPROX_COUNT_DISTINCT(x), APPROX_COUNT_DISTINCT(ts), APPROX_COUNT_DISTINCT(CAST(d AS DECIMAL(30, 4))), APPROX_COUNT_DISTINCT(d) FILTER (WHERE n > 2) FROM several GROUP BY ROLLUP (k)",
                    "SELECT k, PERCENTILE(d, 0.3), PERCENTILE(CAST(x AS FLOAT), 0.7E0), PERCENTILE(id, ARRAY[1, 0], n), PERCENTILE(x, 0.25, n) FILTER (WHERE u > 5), PERCENTILE(x, 0.25), STDDEV_POP(n) FROM several GROUP BY GROUPING SETS ((k), ())",
                    "SELECT u, " + MIXED + " FROM several GROUP BY u",
                    "SELECT k, COUNT(DISTINCT u), PERCENTILE(DISTINCT n, 0.4), PERCENTILE(x, 0.6), COLLECT(DISTINCT n), CARDINALITY(ARRAY_AGG(DISTINCT s)) FROM several GROUP BY k",
                    "SELECT k, TUMBLE_START(ts, INTERVAL '1' HOUR), PERCENTILE(x, 0.5), COLLECT(n), COUNT(s) FROM several WHERE ts IS NOT NULL GROUP BY k, TUMBLE(ts, INTERVAL '1' HOUR)",
                    "SELECT n, COUNT(*) FROM (SELECT CARDINALITY(ARRAY_DISTINCT(ARRAY_AGG(n))) AS n FROM single GROUP BY u) GROUP BY n",
                    "SELECT ARRAY_AGG(s), ARRAY_AGG(n) IGNORE NULLS, ARRAY_AGG(ROW(k, ARRAY[d, d])) FILTER (WHERE n > 3), ARRAY_AGG(ts), COLLECT(ROW(k, s)) FROM single",
                    "SELECT FIRST_VALUE(a), LAST_VALUE(a), COUNT(a), ARRAY_AGG(a) FROM (SELECT CASE WHEN n > 3 THEN ARRAY[n, k] END AS a FROM single)"
                })
        void givesFlinksRows(String query) throws Exception {
            compare(session(engine), query);
        }

        @Test
        void givesThemInOnePhase() throws Exception {
            compare(
                    session(engine).set("table.optimizer.agg-phase-strategy", "ONE_PHASE"),
                    "SELECT k, " + MIXED + " FROM several GROUP BY k");
        }

        /** The tally of the largest group alone is larger than the limit. */
        @ParameterizedTest
        @ValueSource(strings = {"()", "k", "u"})
        void givesThemWithAlmostNoMemory(String keys) throws Exception {
            compare(
                    session(engine)
                            .set("table.gpu.batch-size", "32kb")
                            .set("table.gpu.memory.device-limit", "256kb")
                            .set("table.gpu.memory.host-limit", "0"),
                    "SELECT "
                            + MIXED.replace("DISTINCT(id)", "DISTINCT(u)")
                            + " FROM several GROUP BY "
                            + keys);
        }

        private static void compare(Session session, String query) throws Exception {
            List<String> expected = session.queryOnStockFlink(query).sortedRows();
            Session.assertSameRows(
                    query,
                    session.set("table.gpu.fallback", "fail").queryOnEngine(query).sortedRows(),
                    expected);
        }
    }
}
