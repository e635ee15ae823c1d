package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A file with microseconds under a table that declares milliseconds or less, against stock Flink.
 */
class FineTimestampsITCase {
    private static final List<String> QUERIES =
            List.of(
                    "SELECT t, COUNT(*) FROM events GROUP BY t",
                    "SELECT /*+ BROADCAST(a) */ a.id, b.id FROM events a JOIN events b ON a.t = b.t WHERE a.id < 9",
                    "SELECT id FROM events WHERE t IS NOT NULL ORDER BY t, id LIMIT 5",
                    "SELECT /*+ BROADCAST(b) */ a.id, EXTRACT(MICROSECOND FROM a.t) FROM events a JOIN (SELECT MAX(t) AS t FROM events) b ON a.t >= b.t",
                    "SELECT id, EXTRACT(MICROSECOND FROM t) FROM (SELECT * FROM events LIMIT 100)",
                    "SELECT id, EXTRACT(MICROSECOND FROM e), EXTRACT(MICROSECOND FROM MAP[0, t][id * 0]) FROM events CROSS JOIN UNNEST(ARRAY[t]) AS u(e)",
                    "SELECT id, COUNT(*) OVER (ORDER BY t) FROM events",
                    "SELECT t, COUNT(*) FROM (SELECT t FROM events UNION ALL SELECT MAX(t) FROM events GROUP BY MOD(id, 2)) GROUP BY t",
                    "SELECT EXTRACT(MICROSECOND FROM t), COUNT(*) FROM events GROUP BY EXTRACT(MICROSECOND FROM t)");

    @TempDir static Path folder;

    @BeforeAll
    static void write() {
        new Session(Cluster.STOCK_SHUFFLE, EngineKind.HOST, 1)
                .set("table.gpu.enabled", "false")
                .execute(
                        "CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '60', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '60')")
                .execute("CREATE TABLE fine (id INT, t TIMESTAMP(6))" + Shop.parquet(folder))
                .execute(
                        "INSERT INTO fine SELECT n, CAST('2024-01-01 10:00:00.00' || CAST(NULLIF(MOD(n, 4), 3) AS STRING) || CAST(MOD(n, 7) AS STRING) AS TIMESTAMP(6)) FROM numbers");
    }

    static Stream<Arguments> cases() {
        return Stream.of("TIMESTAMP(3)", "TIMESTAMP_LTZ(0)")
                .flatMap(type -> QUERIES.stream().map(query -> Arguments.of(type, query)));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void onHost(String type, String query) throws Exception {
        check(EngineKind.HOST, type, query);
    }

    @Tag("gpu")
    @ParameterizedTest
    @MethodSource("cases")
    void onCudf(String type, String query) throws Exception {
        check(EngineKind.CUDF, type, query);
    }

    @Test
    void digitsThatCannotShowLeaveTheJoinOrderFree() throws Exception {
        Session session = Shop.session(Cluster.GPU_SHUFFLE, EngineKind.HOST);
        String query =
                "SELECT a.kind, b.kind, %s, MAX(sold) FROM items a, items b, sales s WHERE s.item = a.item AND s.id = b.item GROUP BY a.kind, b.kind, %1$s";
        String byDay = query.formatted("CAST(sold AS DATE)");

        assertThat(session.plan(byDay)).contains("GpuHashJoin").doesNotContain("NestedLoopJoin");
        assertThat(session.queryOnEngine(byDay).sortedRows())
                .isEqualTo(Shop.sortedStockRows(byDay));
    }

    @Test
    void aFunctionOfNestedTimestampsKeepsTheirDigitsOnFlink(@TempDir Path json) throws Exception {
        Files.writeString(json.resolve("visits"), "{\"page\": [\"2024-01-01 10:00:00.001100\"]}");
        Session session =
                new Session(Cluster.GPU_SHUFFLE, EngineKind.HOST, 1)
                        .execute(
                                "CREATE TABLE visits (page ARRAY<TIMESTAMP(3)>) WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = '"
                                        + json
                                        + "')");

        String query = "SELECT MAX(EXTRACT(MICROSECOND FROM ARRAY_MAX(page))) FROM visits";

        assertThat(session.plan(query)).contains("a timestamp inside a nested value");
        assertThat(session.queryOnEngine(query).rows())
                .containsExactly("1100")
                .isEqualTo(session.queryOnStockFlink(query).rows());
    }

    private static void check(EngineKind engine, String type, String query) throws Exception {
        Session session =
                new Session(Cluster.GPU_SHUFFLE, engine, Cluster.SLOTS)
                        .set("table.gpu.fallback", "fail")
                        .execute(
                                "CREATE TABLE events (id INT, t "
                                        + type
                                        + ")"
                                        + Shop.parquet(folder));

        session.assertStockRows(query);
        Session.assertNoLeaks();
    }
}
