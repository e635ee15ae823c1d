package io.flinkgpu.e2e.random;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.planner.rule.Rules;
import io.flinkgpu.runtime.engine.EngineKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded queries whose answers show finer digits, NaN and the order of rows, against stock Flink.
 */
@Tag("no-assertions")
@OnEachEngine
class SensitiveQueriesITCase {
    @TempDir static Path folder;

    private final SensitiveData data = new SensitiveData(folder);
    @Parameter private EngineKind engine;
    private SplittableRandom random;
    private SensitiveQueries queries;
    private Session session;
    private String options;

    @BeforeAll
    static void write() throws IOException {
        new SensitiveData(folder).write();
    }

    static LongStream seeds() {
        return QuerySeeds.of(6);
    }

    @AfterEach
    void nothingLeaks() throws InterruptedException {
        Session.assertNoLeaks();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void dropsFinerDigitsWhereFlinkDoes(long seed) throws Exception {
        String rows = startInAnyOrder(seed);
        compare("SELECT id, kind, EXTRACT(MICROSECOND FROM ts) FROM (" + rows + ")");
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void writesTheDigitsThatFlinkWrites(long seed) throws Exception {
        String rows = startInAnyOrder(-seed);
        String format = queries.oneOf("csv", "parquet", "orc");
        String name = "written_" + engine + seed;
        session.execute(data.table(name, "(id INT, ts TIMESTAMP(3))", format));
        compareWritten(
                name, "SELECT id, ts FROM (" + rows + ")", "id, EXTRACT(MICROSECOND FROM ts)");
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void passesOverNan(long seed) throws Exception {
        start(seed);
        open(Cluster.SLOTS);
        String keys = queries.oneOf("k", "kind, tag", "()");
        String rows = queries.rowsInOrder(random.nextInt(3), false);
        compare(
                "SELECT COUNT(*), MIN(x), MAX(x), MAX(CAST(-x AS FLOAT) + 0.5) FROM ("
                        + rows
                        + ") GROUP BY "
                        + keys);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void keepsTheLastRowOfAKey(long seed) throws Exception {
        String rows = startInOrder(seed);
        String name = "lake.`default`.latest_" + engine + seed;
        session.execute(
                "CREATE TABLE "
                        + name
                        + " (k INT, id INT, kind INT, tag STRING, PRIMARY KEY (k) NOT ENFORCED) WITH ('bucket' = '1')");
        compareWritten(name, "SELECT k, id, kind, tag FROM (" + rows + ")", "*");
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void readsRowsInFlinksOrder(long seed) throws Exception {
        String rows = "(" + startInOrder(-seed) + ")";
        compare(
                queries.oneOf(
                        "SELECT FIRST_VALUE(id), LAST_VALUE(tag), MD5(LISTAGG(tag)) FROM " + rows,
                        "SELECT k, FIRST_VALUE(id), LAST_VALUE(tag) FROM " + rows + " GROUP BY k",
                        "SELECT k, MD5(LISTAGG(tag, '-')) FROM " + rows + " GROUP BY k"));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void limitsOneFileToFlinksRows(long seed) throws Exception {
        start(seed + Integer.MAX_VALUE);
        open(Cluster.SLOTS);
        session.set("table.exec.disabled-operators", "ShuffleHashJoin,SortMergeJoin");
        compare(
                "SELECT id, kind, tag FROM ("
                        + queries.rowsInOrder(random.nextInt(3), false)
                        + ") LIMIT 20 OFFSET 7");
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void choosesAmongTiesAsFlinkDoes(long seed) throws Exception {
        boolean oneTask = seed % 2 == 0;
        start(seed + Integer.MIN_VALUE);
        open(oneTask ? 1 : Cluster.SLOTS);
        session.withDefaultPlacement()
                .set("table.gpu.disabled", "")
                .set(
                        "table.exec.disabled-operators",
                        oneTask ? "" : "ShuffleHashJoin,SortMergeJoin");
        String query = queries.choiceAmongTies(oneTask);
        Function<Outcome, List<String>> rows = oneTask ? Outcome::rows : Outcome::sortedRows;

        Outcome expected = StockFaults.unlessOneOccurs(() -> session.queryOnStockFlink(query));
        String plan = session.plan(query);
        Session.assertSameRows(
                query + "\n" + plan, rows.apply(session.query(query)), rows.apply(expected));
        assumeFalse(expected.rows().isEmpty(), "No rows tie");
        assertThat(plan).doesNotContain("GpuSort", "GpuTopN", "GpuOverAggregate");
    }

    /** Flink's hash exchange sends keys that differ only in finer digits to different tasks. */
    private String startInAnyOrder(long seed) {
        start(seed);
        String rows = queries.anyRows(random.nextInt(1, 4));
        open(rows.contains("a.ts = b.ts") || rows.contains("GROUP BY k, ts") ? 1 : Cluster.SLOTS);
        return rows;
    }

    private String startInOrder(long seed) {
        boolean oneTask = seed % 3 == 0;
        start(seed);
        open(oneTask ? 1 : Cluster.SLOTS);
        return queries.rowsInOrder(random.nextInt(1, 4), oneTask);
    }

    private void start(long seed) {
        random = new SplittableRandom(seed);
        queries = new SensitiveQueries(random);
    }

    private void open(int parallelism) {
        boolean mixed = random.nextInt(4) == 0;
        String disabled =
                Rules.names().stream()
                        .filter(name -> mixed && random.nextInt(4) == 0)
                        .collect(Collectors.joining(","));
        session =
                data.declare(
                                new Session(
                                        random.nextBoolean()
                                                ? Cluster.GPU_SHUFFLE
                                                : Cluster.STOCK_SHUFFLE,
                                        engine,
                                        parallelism),
                                3)
                        .set("table.gpu.disabled", disabled)
                        .set("table.gpu.batch-size", queries.oneOf("2kb", "8mb"));
        options = " without [" + disabled + "]";
    }

    private void compare(String query) throws Exception {
        List<String> expected =
                StockFaults.unlessOneOccurs(() -> session.queryOnStockFlink(query).sortedRows());
        String plan = session.plan(query);
        Session.assertSameRows(
                query + options + "\n" + plan,
                (isAccelerated(plan) ? session.queryOnEngine(query) : session.query(query))
                        .sortedRows(),
                expected);
    }

    private void compareWritten(String table, String query, String columns) throws Exception {
        String insert = "INSERT OVERWRITE " + table + " " + query;
        String read = "SELECT " + columns + " FROM " + table;
        StockFaults.unlessOneOccurs(
                () -> session.set("table.gpu.enabled", "false").execute(insert));
        List<String> expected = session.queryOnStockFlink(read).sortedRows();
        String plan = session.plan(insert);
        isAccelerated(plan);
        session.execute(insert);
        Session.assertSameRows(
                insert + options + "\n" + plan,
                session.queryOnStockFlink(read).sortedRows(),
                expected);
    }

    /** A plan may lack GPU nodes only for a reason that it gives. */
    private static boolean isAccelerated(String plan) {
        if (!Session.hasGpuNodes(plan)) {
            assertThat(plan)
                    .containsAnyOf("finer digits", "table.gpu.disabled", "Flink stops parsing");
        }
        return Session.hasGpuNodes(plan);
    }
}
