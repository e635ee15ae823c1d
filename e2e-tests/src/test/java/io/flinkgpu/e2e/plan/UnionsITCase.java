package io.flinkgpu.e2e.plan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.InjectedFaults;
import io.flinkgpu.runtime.engine.EngineKind;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Which branches of a union share a stage, and their answers against stock Flink's. */
@OnEachEngine
class UnionsITCase {
    private static final String TOTALS =
            "WITH t AS (SELECT item, store, SUM(price) AS total, MAX(id) AS id FROM sales GROUP BY item, store) ";

    @Parameter private EngineKind engine;

    /** A query, and how many nodes of three kinds its plan has. */
    private record Case(int branches, int unions, int scans, String query) {}

    private static final List<Case> CASES =
            List.of(
                    new Case(1, 0, 0, rowsWithExpressions(40)),
                    new Case(
                            1,
                            0,
                            0,
                            "SELECT n, s, COUNT(*) OVER (PARTITION BY s) FROM (VALUES (1, ARRAY[1][1], 'a'), (2, CAST(NULL AS INT), 'bcd'), (1, ARRAY[1][1], 'a')) t(n, e, s)"),
                    new Case(
                            1,
                            0,
                            1,
                            "SELECT 'id', id FROM sales UNION ALL SELECT store, item FROM sales UNION ALL SELECT UPPER(store), id + item FROM sales"),
                    new Case(
                            0,
                            1,
                            3,
                            "SELECT id FROM sales WHERE id < 9 UNION ALL SELECT item FROM sales WHERE id > 5900 UNION ALL SELECT kind FROM items"),
                    new Case(
                            1,
                            1,
                            2,
                            "SELECT id FROM sales UNION ALL SELECT kind FROM items UNION ALL SELECT item FROM sales"),
                    new Case(
                            1,
                            0,
                            1,
                            "SELECT * FROM items WHERE kind > 2 UNION ALL SELECT * FROM items WHERE kind > 2"),
                    new Case(
                            1,
                            0,
                            1,
                            TOTALS
                                    + "SELECT * FROM t UNION ALL SELECT id, store, total, 9 / (id - 6000) FROM t WHERE id < 6000 UNION ALL SELECT * FROM t"),
                    new Case(
                            1,
                            0,
                            1,
                            TOTALS
                                    + "SELECT k, COUNT(*), SUM(v) FROM (SELECT item + id AS k, total AS v FROM t UNION ALL SELECT id, -total FROM t) GROUP BY k"),
                    new Case(
                            1,
                            1,
                            1,
                            TOTALS
                                    + "SELECT item + id FROM t WHERE total > 99 UNION ALL SELECT id FROM t WHERE total < 200 UNION ALL SELECT MAX(id) FROM t WHERE total > 9"),
                    new Case(
                            1,
                            0,
                            2,
                            "SELECT name, SUM(v * v) FROM (SELECT item AS k, price AS v FROM sales UNION ALL SELECT id, CAST(id AS DECIMAL(18, 2)) * 99999 FROM sales) u JOIN items ON k = item GROUP BY name"),
                    new Case(
                            1,
                            0,
                            1,
                            "SELECT COUNT(*) FROM (SELECT id FROM sales UNION ALL SELECT item FROM sales LIMIT 7000)"));

    private static String rowsWithExpressions(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> "(CAST(%d AS BIGINT), ARRAY['v%d'])".formatted(i, i))
                .collect(joining(", ", "SELECT * FROM (VALUES ", ")"));
    }

    static List<Case> cases() {
        return CASES;
    }

    @ParameterizedTest
    @MethodSource("cases")
    void branchesOfOneSourceShareItsStage(Case tested) throws Exception {
        Session session = session().set("table.gpu.fallback", "fail");
        String plan = session.plan(tested.query());

        assertThat(
                        List.of(
                                count("GpuBranches", plan),
                                count("GpuUnion", plan),
                                count("GpuScan", plan)))
                .as(plan)
                .containsExactly(tested.branches(), tested.unions(), tested.scans());
        try (InjectedFaults unused = InjectedFaults.allocationFailures(1, 0.01, 32 << 10)) {
            check(tested, session);
        }
    }

    @ParameterizedTest
    @MethodSource("cases")
    void theSourceMayStayOnFlink(Case tested) throws Exception {
        check(tested, session().set("table.gpu.disabled", "scan,values,aggregate"));
    }

    private Session session() throws Exception {
        return Shop.session(Cluster.GPU_SHUFFLE, engine).set("table.gpu.batch-size", "16kb");
    }

    private static int count(String node, String plan) {
        return (int) Pattern.compile(node + "\\(").matcher(plan).results().count();
    }

    private void check(Case tested, Session session) throws Exception {
        List<String> stock = Shop.sortedStockRows(tested.query());

        assertThat(stock).isNotEmpty();
        Session.assertSameRows(
                tested.query(), session.queryOnEngine(tested.query()).sortedRows(), stock);
        Session.assertNoLeaks();
    }
}
