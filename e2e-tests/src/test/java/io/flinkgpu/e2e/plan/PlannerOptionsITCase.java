package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.Expressions;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.Table;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What options and hints do to a plan, and what EXPLAIN says about it. */
class PlannerOptionsITCase {
    private static final String JOIN =
            "SELECT %s i.kind, SUM(s.price) FROM sales s JOIN items i ON s.item = i.item GROUP BY i.kind";
    private static final String PLAIN_JOIN = JOIN.formatted("");
    private static final String WINDOW =
            "SELECT id, LISTAGG(store) OVER (PARTITION BY item) FROM sales WHERE id > 5";

    private Session session;

    @BeforeEach
    void openSession() throws Exception {
        session = Shop.session(Cluster.GPU_SHUFFLE, EngineKind.HOST);
    }

    @AfterEach
    void nothingLeaks() throws Exception {
        Session.assertNoLeaks();
    }

    @Test
    void switchedOffThereIsNoTraceOfThePlugin() {
        assertThat(session.set("table.gpu.enabled", "false").environment().explainSql(PLAIN_JOIN))
                .contains("HashJoin")
                .doesNotContainIgnoringCase("gpu");
    }

    @Test
    void explainGivesAReasonForEachNodeAndExpressionOnTheCpu() {
        assertThat(session.plan(WINDOW))
                .containsPattern(
                        "OverAggregate\\(.*\\) stays on Flink: the GPU does not compute LISTAGG in an OVER window")
                .containsPattern("Exchange\\(.*\\) stays on Flink: it serves an operator");
        assertThat(session.plan("SELECT UNHEX(store) AS coded FROM sales"))
                .contains("Flink's code inside GpuCalc evaluates coded: UNHEX has no kernel");
        assertThat(session.plan("SELECT DISTINCT ARRAY[weight] AS weights FROM sales"))
                .contains("the GPU cannot compare column weights of type ARRAY<DOUBLE>");
        assertThat(session.plan("SELECT s.id FROM sales s, items i WHERE s.id + RAND() > i.kind"))
                .contains("RAND is not deterministic");
    }

    @Test
    void aUserWhoRulesOutHashJoinsKeepsFlinksMergeJoin() throws Exception {
        session.set("table.exec.disabled-operators", "HashJoin");

        assertThat(session.plan(PLAIN_JOIN))
                .containsPattern(
                        "SortMergeJoin\\(.*\\) stays on Flink: 'table.exec.disabled-operators' rules out hash joins")
                .doesNotContain("GpuHashJoin");
        assertThat(session.queryOnEngine(PLAIN_JOIN).sortedRows())
                .isEqualTo(session.queryOnStockFlink(PLAIN_JOIN).sortedRows());
    }

    @Test
    void explainWithDetailsKeepsTheJsonPlanLast() {
        String text =
                session.environment()
                        .explainSql(
                                WINDOW,
                                ExplainDetail.ESTIMATED_COST,
                                ExplainDetail.JSON_EXECUTION_PLAN);

        assertThat(text)
                .containsSubsequence(
                        "GpuScan",
                        "rowcount",
                        "== GPU Placement ==",
                        "== Physical Execution Plan ==")
                .endsWith("}");
    }

    @Test
    void fallbackFailRefusesWithTheReasons() {
        session.set("table.gpu.fallback", "fail");

        assertThatThrownBy(() -> session.query(WINDOW))
                .hasMessageContainingAll(
                        "table.gpu.fallback", "OverAggregate", "does not compute LISTAGG");
    }

    @Test
    void disabledOperatorsAndFunctionsAreLeftToFlink() {
        assertThat(session.set("table.gpu.disabled", "Join").plan(PLAIN_JOIN))
                .contains("join is listed in", "RowToGpu")
                .doesNotContain("GpuHashJoin");
        assertThat(session.set("table.gpu.disabled", "sum").plan(PLAIN_JOIN))
                .contains("SUM is listed in", "GpuHashJoin")
                .doesNotContain("GpuAggregate");
        assertThat(
                        session.set("table.gpu.disabled", "upper, scan")
                                .plan("SELECT UPPER(store) FROM sales"))
                .contains("UPPER is listed in", "scan is listed in");
        assertThatThrownBy(() -> session.set("table.gpu.disabled", "jion").plan(PLAIN_JOIN))
                .hasMessageContainingAll("table.gpu.disabled", "JION", "aggregate");
    }

    @Test
    void costPlacementLeavesAloneWhatCannotGain() {
        session.set("table.gpu.placement", "cost")
                .execute(
                        "CREATE TABLE generated (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '9')");

        assertThat(session.plan("SELECT n + 1 FROM generated"))
                .contains("would not repay the conversions", "Nodes on the GPU: 0,");
        assertThat(session.plan(PLAIN_JOIN)).endsWith("on Flink: 0. Conversions: 1.\n");
    }

    @Test
    void costPlacementKnowsWhatTheRowsOfAnotherConnectorCost() {
        session.set("table.gpu.placement", "cost")
                .execute(
                        "CREATE TABLE wide (n INT, tags ARRAY<STRING>, attributes MAP<STRING, STRING>, items ARRAY<ROW<sku INT, name STRING>>) WITH ('connector' = 'datagen', 'number-of-rows' = '9')")
                .execute(
                        "CREATE TABLE narrow (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '9')");

        assertThat(
                        session.plan(
                                "SELECT tag, COUNT(*) FROM wide, UNNEST(tags) AS t(tag) GROUP BY tag"))
                .as("every column would be converted for the UNNEST")
                .doesNotContain("GpuUnnest");
        assertThat(
                        session.plan(
                                "SELECT attributes['a'], SUM(n) FROM wide WHERE n > 5 GROUP BY attributes['a']"))
                .as("Flink's calc leaves two flat columns to convert")
                .containsPattern("RowToGpu.*\\n.*- Calc");
        assertThat(
                        session.set("table.gpu.fallback", "fail")
                                .plan("SELECT n, COUNT(*) FROM narrow WHERE n > 5 GROUP BY n"))
                .as("a user who allows no fallback keeps the calc of a plan that pays")
                .contains("GpuCalc");
    }

    @Test
    void hintsAndTheUsersThresholdChooseTheJoinStrategy() {
        assertThat(session.plan(PLAIN_JOIN))
                .containsPattern("distribution=\\[broadcast]\\)\n.*default_database.items");
        assertThat(session.plan(JOIN.formatted("/*+ BROADCAST(s) */")))
                .containsPattern("distribution=\\[broadcast]\\)\n.*default_database.sales");
        assertThat(session.plan(JOIN.formatted("/*+ SHUFFLE_HASH(s) */")))
                .contains("build=[left]")
                .doesNotContain("broadcast");
        assertThat(session.plan(JOIN.formatted("/*+ SHUFFLE_MERGE(s) */")))
                .contains("GpuHashJoin")
                .doesNotContain("broadcast");
        assertThat(session.set("table.optimizer.join.broadcast-threshold", "10").plan(PLAIN_JOIN))
                .doesNotContain("broadcast");
    }

    @Test
    void aCompiledPlanStaysStock() {
        session.execute(
                "CREATE TABLE dropped (kind INT, total DECIMAL(38, 2)) WITH ('connector' = 'blackhole')");

        assertThat(
                        session.environment()
                                .compilePlanSql(
                                        "INSERT INTO dropped SELECT item, SUM(price) FROM sales GROUP BY item")
                                .asJsonString())
                .contains("batch-exec-")
                .doesNotContain("Gpu");
    }

    @ParameterizedTest
    @CsvSource({
        "jobmanager.scheduler, Default",
        "execution.batch.adaptive.auto-parallelism.enabled, false",
        "execution.batch.speculative.enabled, true",
        "table.exec.resource.default-parallelism, 2",
        "table.optimizer.agg-phase-strategy, ONE_PHASE",
        "table.optimizer.runtime-filter.enabled, true",
        "table.gpu.placement, joins-only"
    })
    void otherSettingsChangeNoAnswer(String option, String value) throws Exception {
        List<String> stock = session.queryOnStockFlink(PLAIN_JOIN).sortedRows();

        assertThat(session.set(option, value).queryOnEngine(PLAIN_JOIN).sortedRows())
                .isEqualTo(stock);
    }

    @Test
    void pipelinedExchangesOfFlinksOperatorsMixWithTheBlockingOnesOfGpuNodes() throws Exception {
        session.set("jobmanager.scheduler", "Default")
                .set("execution.batch-shuffle-mode", "ALL_EXCHANGES_PIPELINED")
                .set("table.gpu.disabled", "aggregate");

        assertThat(session.queryOnEngine(PLAIN_JOIN).sortedRows())
                .isEqualTo(session.queryOnStockFlink(PLAIN_JOIN).sortedRows());
    }

    @Test
    @Tag("gpu")
    void joinsOnlyRunsTheOtherStagesOnTheHostEngine() throws Exception {
        Session onGpu =
                Shop.session(Cluster.GPU_SHUFFLE, EngineKind.CUDF)
                        .set("table.gpu.placement", "joins-only");

        Outcome answer = onGpu.queryOnAnyEngine(PLAIN_JOIN);

        assertThat(answer.sortedRows())
                .isEqualTo(session.queryOnStockFlink(PLAIN_JOIN).sortedRows());
        assertThat(answer.report().cudfTasks()).isPositive();
        assertThat(answer.report().hostTasks()).isPositive();
    }

    @Test
    void aStatementSetRunsASharedAggregateOnceForBothSinks(@TempDir Path directory)
            throws Exception {
        session.execute(
                "CREATE VIEW totals AS SELECT item, SUM(price) AS total FROM sales GROUP BY item");
        StatementSet inserts = session.environment().createStatementSet();
        Map<String, String> queries =
                Map.of(
                        "low",
                        "SELECT * FROM totals WHERE total < 700",
                        "high",
                        "SELECT * FROM totals WHERE total >= 700");
        queries.forEach(
                (table, query) -> {
                    session.execute(
                            "CREATE TABLE "
                                    + table
                                    + " (item INT, total DECIMAL(38, 2))"
                                    + Shop.parquet(directory.resolve(table)));
                    inserts.addInsertSql("INSERT INTO " + table + " " + query);
                });

        assertThat(inserts.explain()).containsPattern("GpuAggregate.*reuse_id");
        inserts.execute().await();

        for (Map.Entry<String, String> written : queries.entrySet()) {
            assertThat(session.queryOnStockFlink("SELECT * FROM " + written.getKey()).sortedRows())
                    .isNotEmpty()
                    .isEqualTo(session.queryOnStockFlink(written.getValue()).sortedRows());
        }
    }

    @Test
    void aTableApiProgramMovesBetweenDataStreamsAndGpuNodes() throws Exception {
        Table numbers =
                session.environment().fromDataStream(session.streams().fromSequence(1, 1000));
        Table sums =
                numbers.groupBy(Expressions.$("f0").mod(2L).as("odd"))
                        .select(Expressions.$("odd"), Expressions.$("f0").sum());

        assertThat(sums.explain()).contains("RowToGpu", "GpuAggregate");
        assertThat(session.environment().toDataStream(sums).executeAndCollect(3))
                .containsExactlyInAnyOrder(Row.of(0L, 250_500L), Row.of(1L, 250_000L));
    }
}
