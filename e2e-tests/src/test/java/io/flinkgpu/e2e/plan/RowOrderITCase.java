package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Resources;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;

/** Rows reach a sink with a primary key, a LIMIT and LAST_VALUE in stock Flink's order. */
@OnEachEngine
class RowOrderITCase {
    /** Enough for several tasks to share the file, where its order does not count. */
    private static final int LOG_ROWS = 1_200_000;

    private static final int KEYS = 5000;
    private static final String LOG =
            "CREATE TABLE log (n INT, id INT, kind INT) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'parquet.block.size' = '262144', 'path' = '%s')";

    private static Path data;

    @Parameter private EngineKind engine;
    private Session session;

    @BeforeAll
    static void write() throws Exception {
        data = Resources.unpack("data");
        new Session(Cluster.STOCK_SHUFFLE, EngineKind.HOST, 1)
                .set("table.gpu.enabled", "false")
                .execute(
                        "CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '"
                                + LOG_ROWS
                                + "', 'rows-per-second' = '100000000', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '"
                                + LOG_ROWS
                                + "')")
                .execute(LOG.formatted(data.resolve("log")))
                .execute("INSERT INTO log SELECT n, MOD(n, " + KEYS + "), MOD(n, 11) FROM numbers");
    }

    @BeforeEach
    void declare(@TempDir Path warehouse) throws Exception {
        session =
                Shop.session(Cluster.GPU_SHUFFLE, engine)
                        .execute(LOG.formatted(data.resolve("log")))
                        .execute(csv("changes", "id INT, state STRING, kind INT"))
                        .execute(csv("kinds", "kind INT, name STRING"))
                        .execute(
                                "CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = '"
                                        + warehouse.toUri()
                                        + "')")
                        .execute(
                                "CREATE TABLE lake.`default`.latest (id INT, state STRING, name STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '1')");
    }

    private static String csv(String table, String columns) {
        return "CREATE TABLE %s (%s) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s')"
                .formatted(table, columns, data.resolve("data/" + table + ".csv"));
    }

    @AfterEach
    void nothingLeaks() throws InterruptedException {
        Session.assertNoLeaks();
    }

    @Test
    void theLastChangeWinsAfterAJoin() throws Exception {
        String insert =
                upsert(
                        "SELECT id, state, name FROM changes LEFT JOIN kinds ON changes.kind = kinds.kind");

        assertThat(session.plan(insert)).containsPattern("Gpu\\w+Join.*rowOrder=\\[kept]");
        assertLastChanges(insert);
    }

    @Test
    void theLastChangeWinsAfterItIsStaged(@TempDir Path stage) throws Exception {
        String insert =
                "INSERT INTO stage SELECT id, state, name FROM changes LEFT JOIN kinds ON changes.kind = kinds.kind";
        session.execute(
                "CREATE TABLE stage (id INT, state STRING, name STRING)" + Shop.parquet(stage));

        assertThat(session.plan(insert))
                .contains("GpuSink")
                .containsPattern("Gpu\\w+Join.*rowOrder=\\[kept]");
        session.execute(insert);
        assertLastChanges(upsert("SELECT * FROM stage"));
    }

    @Test
    void aKeyThatFilesOnlyDeclareIsNotTrusted() throws Exception {
        session.execute("DROP TABLE changes")
                .execute(csv("changes", "id INT PRIMARY KEY NOT ENFORCED, state STRING, kind INT"));
        String insert =
                upsert(
                        "SELECT id, state, name FROM changes LEFT JOIN (SELECT kind, MAX(name) AS name FROM kinds GROUP BY kind) k ON changes.kind = k.kind");

        assertThat(session.plan(insert)).containsPattern("GpuScan.*changes.*rowOrder=\\[kept]");
        assertLastChanges(insert);
    }

    @Test
    void aWindowWithoutAnOrderTakesFlinks() throws Exception {
        String query =
                "SELECT DISTINCT LAST_VALUE(n) OVER () FROM log LEFT JOIN kinds ON log.kind = kinds.kind WHERE n <= 2999";

        assertThat(session.plan(query)).contains("LAST_VALUE depends on the order of its rows");
        assertThat(session.queryOnEngine(query).rows()).containsExactly("2999");
    }

    private void assertLastChanges(String insert) throws Exception {
        assertThat(
                        session.execute(insert)
                                .query("SELECT * FROM lake.`default`.latest")
                                .sortedRows())
                .containsExactly("1 | 'new' | 'toys'", "2 | 'new' | NULL");
    }

    @Test
    void theLastChangeOfALargeFileWins() throws Exception {
        String insert =
                upsert(
                        "SELECT id, CAST(n AS STRING), name FROM log LEFT JOIN kinds ON log.kind = kinds.kind WHERE id < 100");

        assertThat(session.plan(insert)).containsPattern("Gpu\\w+Join.*rowOrder=\\[kept]");
        assertThat(
                        session.execute(insert)
                                .query(
                                        "SELECT COUNT(*), MIN(CAST(state AS INT)) FROM lake.`default`.latest")
                                .rows())
                .containsExactly("100 | " + (LOG_ROWS - KEYS + 1));
    }

    @Test
    void oneTaskReadsAFileWhoseOrderShows() throws Exception {
        session.set("table.gpu.fallback", "fail");

        assertThat(
                        session.queryOnEngine(
                                        "SELECT FIRST_VALUE(n), LAST_VALUE(n) FROM log WHERE kind = 3")
                                .rows())
                .containsExactly("3 | 1199993");
        assertThat(session.queryOnEngine("SELECT n FROM log WHERE id = 7 LIMIT 2 OFFSET 1").rows())
                .containsExactly("5007", "10007");
    }

    @Test
    void rowsThatHaveEachKeyOnceNeedNoOrder() {
        String totals =
                "SELECT item, MAX(store), MAX(name) FROM sales JOIN items USING (item) GROUP BY item";
        String newest =
                "SELECT item, store, store FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY item ORDER BY id DESC) AS n FROM sales) WHERE n = 1";

        String hourly =
                "SELECT 1, CAST(COUNT(*) AS STRING), window_start FROM TABLE(TUMBLE(TABLE sales, DESCRIPTOR(sold), INTERVAL '1' HOUR)) GROUP BY window_start, window_end";
        session.execute(
                "CREATE TABLE lake.`default`.hours (n INT, total STRING, t TIMESTAMP(3), PRIMARY KEY (t) NOT ENFORCED)");

        assertThat(session.plan("INSERT INTO lake.`default`.hours " + hourly))
                .contains("GpuAggregate")
                .doesNotContain("rowOrder");
        assertThat(session.plan(upsert(totals)))
                .contains("GpuAggregate", "GpuHashJoin")
                .doesNotContain("rowOrder");
        assertThat(session.plan(upsert(newest)))
                .contains("GpuOverAggregate")
                .doesNotContain("rowOrder");
    }

    @Test
    void aStatementThatNeedsFlinksFusionLeavesTheOthersOnTheEngine() throws Exception {
        String byText =
                upsert(
                        "SELECT /*+ BROADCAST(kinds) */ id, state, name FROM changes LEFT JOIN kinds ON CAST(changes.kind AS STRING) = CAST(kinds.kind AS STRING)");
        session.execute("CREATE TABLE nowhere (total BIGINT) WITH ('connector' = 'blackhole')");
        String both =
                "EXECUTE STATEMENT SET BEGIN "
                        + byText
                        + "; INSERT INTO nowhere SELECT COUNT(store) FROM sales; END";

        assertThat(session.plan(both))
                .contains(
                        "MultipleInput",
                        "GpuAggregate",
                        "the primary key of latest depends on the order of its rows");
        assertLastChanges(both);
    }

    private static String upsert(String query) {
        return "INSERT INTO lake.`default`.latest " + query;
    }
}
