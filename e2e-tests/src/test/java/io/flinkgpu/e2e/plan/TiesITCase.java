package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where stock Flink repeats its choice among ties, that choice stands, and only there. */
class TiesITCase {
    private static final String REMEDY =
            "set 'table.gpu.placement' to 'always' to accept any choice";
    private static final String NEWEST =
            "SELECT k, id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY FLOOR(ts TO SECOND) DESC) AS n FROM events WHERE kind <> 3) WHERE n = 1";

    @TempDir static Path folder;

    @BeforeAll
    static void write() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        List<String> events =
                IntStream.range(0, 6000)
                        .mapToObj(
                                id ->
                                        "%d,%d,%d,2024-01-01 00:00:0%d.%03d"
                                                .formatted(
                                                        id,
                                                        random.nextInt(300),
                                                        random.nextInt(12),
                                                        random.nextInt(3),
                                                        random.nextInt(1000)))
                        .toList();
        Files.write(folder.resolve("events.csv"), events);
        Files.write(
                folder.resolve("kinds"),
                IntStream.range(0, 14).mapToObj(i -> i % 9 + ",n" + i).toList());
        Session writer =
                session(1)
                        .set("table.gpu.enabled", "false")
                        .execute(events("lines", "events.csv", "csv"));
        for (String table : List.of("events", "several", "several")) {
            writer.execute("INSERT INTO " + table + " SELECT * FROM lines");
        }
    }

    private static String events(String table, String path, String format) {
        return table(table + " (id INT, k INT, kind INT, ts TIMESTAMP(3))", path, format);
    }

    private static String table(String declaration, String path, String format) {
        return "CREATE TABLE %s WITH ('connector' = 'filesystem', 'format' = '%s', 'path' = '%s')"
                .formatted(declaration, format, folder.resolve(path));
    }

    private static Session session(int parallelism) {
        return new Session(Cluster.GPU_SHUFFLE, EngineKind.HOST, parallelism)
                .set("table.gpu.placement", "cost")
                .execute(events("events", "events", "parquet"))
                .execute(events("several", "several", "parquet"))
                .execute(table("kinds (kind INT, name STRING)", "kinds", "csv"));
    }

    /** With the tests' options, Flink shares even these tables' rows among tasks. */
    private static Session withLargeTables() {
        return session(Cluster.SLOTS);
    }

    /** With a higher parallelism, the one task of a stage would start at a random subpartition. */
    private static Session withSmallTables() {
        return session(1).withDefaultPlacement();
    }

    @AfterEach
    void nothingLeaks() throws InterruptedException {
        Session.assertNoLeaks();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                NEWEST,
                "SELECT id, LEAD(id) OVER (PARTITION BY k ORDER BY kind) FROM events WHERE kind <> 3",
                "SELECT id, SUM(id) OVER (ORDER BY k ROWS 1 PRECEDING) FROM events WHERE kind <> 3",
                "SELECT id, name FROM events JOIN kinds USING (kind) ORDER BY k LIMIT 10 OFFSET 25"
            })
    void oneFileOfAnySizeGivesFlinksRows(String query) throws Exception {
        Session session = withLargeTables();

        Session.assertSameRows(
                query,
                session.queryOnEngine(query).sortedRows(),
                session.queryOnStockFlink(query).sortedRows());
        assertThat(session.plan(query))
                .containsPattern("GpuScan.*events.*rowOrder=\\[kept]")
                .contains(REMEDY);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id FROM events ORDER BY kind",
                "SELECT k, COUNT(*) AS n FROM events GROUP BY k ORDER BY n LIMIT 30",
                "SELECT k, COUNT(*) FROM events GROUP BY k LIMIT 5",
                "SELECT /*+ SHUFFLE_HASH(kinds) */ id, name FROM events JOIN kinds ON events.kind = kinds.kind LIMIT 5",
                "SELECT id, ROW_NUMBER() OVER (ORDER BY PROCTIME()) FROM events JOIN kinds USING (kind) WHERE id < 30"
            })
    void smallFilesGiveFlinksRowsInFlinksOrder(String query) throws Exception {
        assertFlinksChoice(withSmallTables(), query);
    }

    @Test
    void literalRowsDoToo() throws Exception {
        assertFlinksChoice(
                withSmallTables(),
                IntStream.range(0, 40)
                        .mapToObj(id -> "(%d, %d)".formatted(id, id % 3))
                        .collect(
                                Collectors.joining(
                                        ", ",
                                        "SELECT id, LAG(id) OVER (ORDER BY k) FROM (VALUES ",
                                        ") AS t(id, k)")));
    }

    private static void assertFlinksChoice(Session session, String query) throws Exception {
        Session.assertSameRows(
                query, session.query(query).rows(), session.queryOnStockFlink(query).rows());
        assertThat(session.plan(query)).contains(REMEDY);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id, RANK() OVER w, DENSE_RANK() OVER w, CUME_DIST() OVER w FROM events WINDOW w AS (ORDER BY k)",
                "SELECT id, SUM(id) OVER (PARTITION BY k ORDER BY kind) FROM events",
                "SELECT id, SUM(id) OVER (ORDER BY k ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM events",
                "SELECT k, ts, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) FROM events",
                "SELECT id, k FROM events ORDER BY k, id LIMIT 3",
                "SELECT k, COUNT(*) AS n FROM events GROUP BY k ORDER BY n, k LIMIT 3",
                "SELECT k, COUNT(*) + 1 FROM events GROUP BY k ORDER BY k",
                "SELECT id, LAG(id) OVER (PARTITION BY k ORDER BY ts) FROM several",
                "SELECT id, name FROM several JOIN kinds USING (kind) ORDER BY k LIMIT 3"
            })
    void noChoiceOrOneThatVariesKeepsTheEngine(String query) {
        assertThat(withSmallTables().plan(query))
                .contains(" on Flink: 0.")
                .doesNotContain("rowOrder");
    }

    @Test
    void aTopNAfterAShuffleOfLargeFilesKeepsTheEngine() {
        String join =
                "SELECT a.id, b.id FROM events a JOIN events b ON a.k = b.k ORDER BY a.ts LIMIT 3";

        assertThat(
                        withLargeTables()
                                .set("table.optimizer.join.broadcast-threshold", "-1")
                                .plan(join))
                .contains("GpuHashJoin", "GpuTopN")
                .doesNotContain("rowOrder");
    }

    @Test
    void soDoesASortAfterTheBroadcastOfSuchAShuffle() {
        String join =
                "SELECT /*+ BROADCAST(totals) */ id, n FROM events JOIN (SELECT k, COUNT(*) AS n FROM several GROUP BY k) totals ON events.k = totals.k ORDER BY n";

        assertThat(withLargeTables().plan(join)).contains("GpuSort", " on Flink: 0.");
    }

    @Test
    void aUserWhoAcceptsAnyChoiceKeepsTheEngine() throws Exception {
        Session session =
                withSmallTables()
                        .set("table.gpu.placement", "always")
                        .set("table.gpu.fallback", "fail");

        assertThat(session.plan(NEWEST)).contains("GpuOverAggregate").doesNotContain("rowOrder");
        assertThat(session.queryOnEngine(NEWEST).rows()).hasSize(300);
    }
}
