package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.InjectedFaults;
import io.flinkgpu.runtime.engine.EngineKind;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Windows, expansions, further aggregates and nested columns, on several tasks and in small
 * batches, against stock Flink.
 */
class OperatorsITCase {
    private static final String NESTED =
            """
      (SELECT id, item, ARRAY[item, id] AS ids, CASE WHEN MOD(id, 5) > 0 THEN MAP[CAST(id AS STRING), price] END AS prices,
        CAST(ROW(store, ARRAY[sold]) AS ROW<name STRING, times ARRAY<TIMESTAMP(3)>>) AS shop, PARSE_JSON(CAST(id AS STRING)) AS json FROM sales WHERE id < 700)""";

    /** A query, and the node that it is there to test. */
    private record Case(String node, String query) {}

    private static final List<Case> CASES =
            List.of(
                    new Case(
                            "GpuExpand",
                            "SELECT store, item, GROUPING_ID(store, item), COUNT(DISTINCT price), MAX(sold), COUNT(DISTINCT sold) FILTER (WHERE id > 99) FROM sales GROUP BY CUBE (store, item)"),
                    new Case(
                            "GpuRank",
                            "SELECT * FROM (SELECT id, RANK() OVER (PARTITION BY store ORDER BY item DESC) AS r FROM sales) WHERE r BETWEEN 2 AND 9"),
                    new Case(
                            "GpuOverAggregate",
                            "SELECT id, RANK() OVER w, DENSE_RANK() OVER w, PERCENT_RANK() OVER w, AVG(price) OVER w, MIN(sold) OVER w FROM sales WINDOW w AS (PARTITION BY store ORDER BY item DESC NULLS FIRST)"),
                    new Case(
                            "GpuOverAggregate",
                            "SELECT id, CUME_DIST() OVER (PARTITION BY store ORDER BY item), DENSE_RANK() OVER (ORDER BY store), COUNT(price) OVER () FROM sales"),
                    new Case(
                            "GpuOverAggregate",
                            "SELECT id, ROW_NUMBER() OVER w, NTILE(7) OVER w, LAG(store) OVER w, LEAD(price, 3) OVER w, LAG(COALESCE(item, 0), 2, -1) OVER w, LEAD(sold, 0) OVER w FROM sales WINDOW w AS (PARTITION BY item ORDER BY weight, id)"),
                    new Case(
                            "GpuOverAggregate",
                            "SELECT id, SUM(price) OVER w, MAX(store) OVER w, FIRST_VALUE(item) OVER w, LAST_VALUE(price) OVER w, SUM(weight) OVER w, COUNT(*) OVER v, MIN(item) OVER v FROM sales WINDOW w AS (ORDER BY id DESC ROWS BETWEEN 900 PRECEDING AND 2 PRECEDING), v AS (PARTITION BY store ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)"),
                    new Case(
                            "GpuOverAggregate",
                            "SELECT id, COUNT(*) OVER (PARTITION BY store ORDER BY price DESC RANGE BETWEEN 2.5 PRECEDING AND 1 FOLLOWING), SUM(item) OVER (ORDER BY CAST(sold AS DATE) RANGE BETWEEN INTERVAL '2' DAY PRECEDING AND CURRENT ROW) FROM sales WHERE id < 1500"),
                    new Case(
                            "GpuOverAggregate",
                            "SELECT id, MIN(x) OVER w, MAX(x) OVER w FROM (SELECT id, CASE MOD(id * id, 13) WHEN 0 THEN (weight - weight) / (weight - weight) WHEN 1 THEN weight - weight WHEN 3 THEN (weight - weight) * -1 WHEN 4 THEN NULL ELSE weight - 8 END AS x FROM sales) WINDOW w AS (ORDER BY id ROWS 2 PRECEDING)"),
                    new Case(
                            "GpuOverAggregate",
                            "WITH t AS (SELECT id, store, ROW_NUMBER() OVER (PARTITION BY store ORDER BY id) AS n FROM sales) SELECT id, SUM(n) OVER (PARTITION BY store ORDER BY id) FROM t UNION ALL SELECT id, MAX(n) OVER (PARTITION BY store) FROM t"),
                    new Case(
                            "GpuAggregate",
                            "SELECT item, ROUND(VAR_POP(weight), 6), ROUND(STDDEV_SAMP(CAST(price AS DOUBLE)) FILTER (WHERE id > 900), 6), VAR_SAMP(item * 0.1E0), STDDEV_POP(price), SUM(id) FROM sales GROUP BY item"),
                    new Case(
                            "GpuAggregate",
                            "SELECT ROUND(VAR_POP(weight + 1E6), 4), STDDEV_SAMP(id), VAR_POP(price) FILTER (WHERE id < 0) FROM sales"),
                    new Case(
                            "GpuAggregate",
                            "SELECT item, FIRST_VALUE(CASE WHEN id > 4000 THEN item END), LAST_VALUE(CAST(item AS STRING)), LISTAGG(CAST(item AS STRING), ' & '), LISTAGG(CASE WHEN id > 1 THEN 'x' END) FILTER (WHERE id > 5800) FROM (SELECT * FROM sales UNION ALL SELECT * FROM sales) GROUP BY item"),
                    new Case(
                            "GpuReplicate",
                            "SELECT item FROM sales EXCEPT ALL SELECT item FROM items"),
                    new Case(
                            "GpuReplicate",
                            "SELECT MOD(item, 9), MOD(id, 2) FROM sales INTERSECT ALL SELECT kind, MOD(item, 2) FROM items"),
                    new Case(
                            "GpuWindowTableFunction",
                            "SELECT id, window_start, window_end, window_time FROM TABLE(HOP(TABLE sales, DESCRIPTOR(sold), INTERVAL '7' HOUR, INTERVAL '20' HOUR, INTERVAL '-90' MINUTE))"),
                    new Case(
                            "GpuWindowTableFunction",
                            "SELECT window_start, window_end, SUM(price) FROM TABLE(CUMULATE(TABLE sales, DESCRIPTOR(sold), INTERVAL '6' HOUR, INTERVAL '1' DAY, INTERVAL '1' HOUR)) GROUP BY window_start, window_end"),
                    new Case(
                            "GpuWindowTableFunction",
                            "SELECT id, window_start FROM TABLE(HOP(TABLE sales, DESCRIPTOR(sold), INTERVAL '3' HOUR, INTERVAL '1' HOUR))"),
                    new Case(
                            "GpuAssignWindows",
                            "SELECT store, TUMBLE_START(t, INTERVAL '1' DAY), TUMBLE_END(t, INTERVAL '1' DAY), AVG(price), COUNT(*) FROM (SELECT *, CASE WHEN item > 9 THEN sold END AS t FROM sales) GROUP BY store, TUMBLE(t, INTERVAL '1' DAY)"),
                    new Case(
                            "GpuAssignWindows",
                            "SELECT HOP_ROWTIME(sold, INTERVAL '4' HOUR, INTERVAL '10' HOUR), MAX(store), SUM(item) FROM sales GROUP BY HOP(sold, INTERVAL '4' HOUR, INTERVAL '10' HOUR)"),
                    new Case(
                            "GpuUnnest",
                            "SELECT id, e, n, k, v FROM "
                                    + NESTED
                                    + " CROSS JOIN UNNEST(ids) WITH ORDINALITY AS u(e, n) LEFT JOIN UNNEST(prices) AS m(k, v) ON TRUE WHERE e > 5 OR n = 1"),
                    new Case(
                            "GpuUnnest",
                            "SELECT id, ids, name, times FROM (SELECT id, ids, ARRAY[shop, CASE WHEN id > 300 THEN shop END] AS shops FROM "
                                    + NESTED
                                    + ") CROSS JOIN UNNEST(shops) AS u(name, times) WHERE name <> 's1'"),
                    new Case(
                            "GpuUnnest",
                            "SELECT id, line, amount FROM (SELECT id, ARRAY[ARRAY[CAST(price * id AS DECIMAL(38, 2)), CAST(-id AS DECIMAL(38, 2))], CASE WHEN id > 9 THEN ARRAY[CAST(id AS DECIMAL(38, 2))] END] AS lines FROM sales WHERE id < 700) CROSS JOIN UNNEST(lines) AS l(line) LEFT JOIN UNNEST(line) AS a(amount) ON TRUE"),
                    new Case(
                            "GpuUnnest",
                            "SELECT id, shop.times, sold FROM (SELECT * FROM "
                                    + NESTED
                                    + " ORDER BY id LIMIT 500) n CROSS JOIN UNNEST(n.shop.times) AS u(sold)"),
                    new Case(
                            "GpuHashJoin",
                            "SELECT ids, prices, shop, shop.times[1], JSON_STRING(json), i.name FROM "
                                    + NESTED
                                    + " n FULL JOIN items i ON n.item = i.item AND n.ids[2] > i.kind"),
                    new Case(
                            "GpuTopN",
                            "SELECT * FROM (SELECT id, shop FROM "
                                    + NESTED
                                    + " UNION ALL SELECT id + 1000, CAST(NULL AS ROW<name STRING, times ARRAY<TIMESTAMP(3)>>) FROM sales) ORDER BY id LIMIT 710"));

    @Nested
    @OnEachEngine
    class Queries {
        @Parameter private EngineKind engine;

        static List<Case> cases() {
            return CASES;
        }

        @ParameterizedTest
        @MethodSource("cases")
        void givesStockFlinksAnswer(Case tested) throws Exception {
            check(tested);
        }

        static List<Case> casesWithLargePartitions() {
            return CASES.stream()
                    .filter(
                            tested ->
                                    tested.query().contains("WINDOW w AS (ORDER BY")
                                            || tested.query().contains("OVER ()"))
                    .toList();
        }

        @Tag("slow")
        @ParameterizedTest
        @MethodSource("casesWithLargePartitions")
        void givesItOutOfCoreWithAllocationFailures(Case tested) throws Exception {
            try (InjectedFaults unused = InjectedFaults.allocationFailures(1, 0.01, 32 << 10)) {
                check(tested);
            }
        }

        private void check(Case tested) throws Exception {
            Session session =
                    Shop.session(Cluster.GPU_SHUFFLE, engine)
                            .set("table.gpu.batch-size", "16kb")
                            .set("table.gpu.fallback", "fail");
            List<String> stock = Shop.sortedStockRows(tested.query());
            String plan = session.plan(tested.query());

            assertThat(plan).contains(tested.node());
            if (tested.node().contains("Window")) {
                assertThat(plan).doesNotContain("Flink's code");
            }
            assertThat(stock).isNotEmpty();
            Session.assertSameRows(plan, session.queryOnEngine(tested.query()).sortedRows(), stock);
            Session.assertNoLeaks();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"HashAgg", "SortAgg"})
    void flinksGroupWindowsCanReadAGpuNode(String without) throws Exception {
        String query =
                "SELECT HOP_START(sold, INTERVAL '4' HOUR, INTERVAL '10' HOUR), SUM(item) FROM (SELECT * FROM sales ORDER BY id LIMIT 99) GROUP BY HOP(sold, INTERVAL '4' HOUR, INTERVAL '10' HOUR)";
        Session session =
                Shop.session(Cluster.GPU_SHUFFLE, EngineKind.HOST)
                        .set("table.gpu.disabled", "group-window")
                        .set("table.exec.disabled-operators", without)
                        .set("table.optimizer.agg-phase-strategy", "ONE_PHASE");

        session.assertStockRows(query);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
      SELECT RANK() OVER (ORDER BY weight) FROM sales | own rule for NaN and -0.0 keys
      SELECT SUM(id) OVER (PARTITION BY weight) FROM sales | own rule for NaN and -0.0 keys
      SELECT SUM(id) OVER (ORDER BY item RANGE 2 PRECEDING) FROM sales | subtraction of INT keys
      SELECT SUM(id) OVER (ORDER BY price RANGE BETWEEN 2 PRECEDING AND 1 PRECEDING) FROM sales | own rule for NULL keys
      SELECT SUM(id) OVER (ORDER BY price RANGE 0.001 PRECEDING) FROM sales | finer than its key
      SELECT LAG(id, item) OVER (ORDER BY id) FROM sales | offset of LEAD or LAG is not a constant
      SELECT LAG(item, 1, 0) OVER (ORDER BY id) FROM sales | when there is a default
                    SELECT id FROM sales ORDER BY ARRAY[weight] LIMIT 3 | cannot compare column
      SELECT a.id FROM sales a JOIN sales b ON ARRAY[a.weight] = ARRAY[b.weight] | cannot compare column
      """)
    void whatWouldNotBeExactStaysOnFlink(String query, String reason) throws Exception {
        assertThat(Shop.session(Cluster.GPU_SHUFFLE, EngineKind.HOST).plan(query)).contains(reason);
    }
}
