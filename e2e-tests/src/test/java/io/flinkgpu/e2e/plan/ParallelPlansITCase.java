package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.engine.EngineKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Plans whose answers depend on distribution and order, on several tasks, against stock Flink. */
@OnEachEngine
class ParallelPlansITCase {
    /** Both 0.0 and -0.0. */
    private static final String ZEROS = "(weight - 8) * (MOD(id, 3) - 1)";

    private static final List<String> UNORDERED =
            List.of(
                    "SELECT s.id, i.name FROM sales s FULL JOIN items i ON s.item = i.item AND s.price > i.cost",
                    "SELECT i.item, COUNT(*), SUM(s.price) FROM sales s RIGHT JOIN items i ON s.item = i.item GROUP BY i.item",
                    "SELECT s.item, COUNT(*), MAX(i.name) FROM sales s RIGHT JOIN items i ON s.item = i.item GROUP BY s.item",
                    "SELECT COUNT(*) FROM sales s JOIN items i ON s.item IS NOT DISTINCT FROM i.item AND MOD(s.id, 9) = i.kind",
                    "SELECT name FROM items i WHERE EXISTS (SELECT 1 FROM sales s WHERE s.item = i.item AND s.price > i.cost)",
                    "SELECT name FROM items i WHERE NOT EXISTS (SELECT 1 FROM sales s WHERE s.item = i.item)",
                    "SELECT id FROM sales WHERE item NOT IN (SELECT item FROM items WHERE item > 100)",
                    "SELECT COUNT(*) FROM sales WHERE item NOT IN (SELECT item FROM items)",
                    "SELECT i.name, COUNT(s.id) FROM items i LEFT JOIN sales s ON s.price > i.cost + 120 WHERE i.kind = 1 GROUP BY i.name",
                    "SELECT store, COUNT(DISTINCT item), AVG(price), SUM(weight), MIN(sold), COUNT(*) FILTER (WHERE price > 50) FROM sales GROUP BY store",
                    "SELECT item, store, SUM(price) FROM sales GROUP BY ROLLUP (item, store)",
                    "SELECT item, total, SUM(total) OVER (PARTITION BY item) FROM (SELECT item, SUM(price) AS total FROM sales GROUP BY item)",
                    "SELECT s.id, RANK() OVER (PARTITION BY s.item ORDER BY s.id, i.name) FROM sales s JOIN items i ON s.item = i.item",
                    "WITH t AS (SELECT item, SUM(price) AS total FROM sales GROUP BY item) SELECT a.item, b.item FROM t a JOIN t b ON a.total = b.total WHERE a.total > (SELECT AVG(total) FROM t)",
                    "SELECT k, COUNT(*) FROM (SELECT item AS k FROM sales UNION ALL SELECT kind FROM items UNION ALL VALUES (7)) GROUP BY k",
                    "SELECT /*+ BROADCAST(u) */ s.id FROM sales s JOIN (SELECT item FROM items WHERE kind = 1 UNION ALL SELECT kind FROM items WHERE item < 9) u ON s.item = u.item",
                    "SELECT kind, COUNT(*), COUNT(id) FROM (SELECT /*+ SHUFFLE_HASH(i) */ kind, id FROM items i LEFT JOIN sales s ON i.item = s.id AND i.kind = s.id) GROUP BY kind",
                    "SELECT store, CAST(VAR_POP(weight) AS DECIMAL(9, 3)), SUM(item) FROM sales GROUP BY store",
                    "SELECT id, ROW_NUMBER() OVER (PARTITION BY store ORDER BY "
                            + ZEROS
                            + ", id) FROM sales",
                    "SELECT id, s, RANK() OVER (ORDER BY s NULLS LAST) FROM (VALUES (2, '\uD83D\uDE00'), (1, '\uFF5A\uFF5A')) t(id, s)",
                    "SELECT item FROM sales INTERSECT SELECT item FROM items",
                    "SELECT COUNT(*) FROM (SELECT id FROM sales LIMIT 2500)",
                    "SELECT tag(store, item), SUM(price) FROM sales WHERE tag(store, id) <> 's1/1' GROUP BY tag(store, item)");
    private static final List<String> ORDERED =
            List.of(
                    "SELECT id, price * 2 FROM sales ORDER BY store DESC, sold",
                    "SELECT id FROM sales ORDER BY " + ZEROS + ", id",
                    "SELECT id FROM sales ORDER BY store, " + ZEROS + ", id",
                    "SELECT id FROM sales ORDER BY CAST("
                            + ZEROS
                            + " AS FLOAT) DESC, id LIMIT 4000",
                    "SELECT CAST(id AS BIGINT), store FROM (SELECT * FROM sales ORDER BY item DESC, id LIMIT 50)",
                    "SELECT store, MAX(CAST(id AS STRING)) FROM sales GROUP BY store ORDER BY store",
                    "SELECT id + 1 FROM (SELECT id FROM sales ORDER BY price DESC, id LIMIT 900 OFFSET 5) LIMIT 700",
                    "SELECT id, SUM(weight) OVER (ORDER BY id ROWS 2 PRECEDING) FROM sales ORDER BY id");
    private static final Map<String, Outcome> STOCK = new HashMap<>();

    @Parameter private EngineKind engine;

    /** A user's function. */
    public static final class Label extends ScalarFunction {
        public String eval(String store, Integer number) {
            return store + "/" + (number == null ? "none" : number % 5);
        }
    }

    static Stream<String> queries() {
        return Stream.concat(UNORDERED.stream(), ORDERED.stream());
    }

    @ParameterizedTest
    @MethodSource("queries")
    void withBroadcastsAndTheShuffleService(String query) throws Exception {
        check(query, session(Cluster.GPU_SHUFFLE));
    }

    @ParameterizedTest
    @MethodSource("queries")
    void withPartitionedJoinsAndNoChaining(String query) throws Exception {
        check(
                query,
                session(Cluster.STOCK_SHUFFLE)
                        .set("table.optimizer.join.broadcast-threshold", "-1")
                        .set("pipeline.operator-chaining.enabled", "false"));
    }

    @ParameterizedTest
    @MethodSource("queries")
    void withSomeOperatorsOnFlink(String query) throws Exception {
        SplittableRandom random =
                new SplittableRandom(query.hashCode() + Long.getLong("flinkgpu.test.seed", 1));
        List<String> operators =
                new ArrayList<>(List.of("scan", "calc", "aggregate", "join", "sort", "union"));
        List<String> disabled =
                List.of(operators.remove(random.nextInt(6)), operators.remove(random.nextInt(5)));
        Session session =
                session(Cluster.GPU_SHUFFLE).set("table.gpu.disabled", String.join(",", disabled));
        if (random.nextBoolean()) {
            session.set("table.exec.disabled-operators", "HashAgg,HashJoin");
        }
        check(query, session);
    }

    private Session session(Cluster cluster) throws Exception {
        Session session = Shop.session(cluster, engine).set("table.gpu.batch-size", "16kb");
        session.environment().createTemporarySystemFunction("tag", Label.class);
        return session;
    }

    private void check(String query, Session session) throws Exception {
        if (!STOCK.containsKey(query)) {
            STOCK.put(query, session(Cluster.STOCK_SHUFFLE).queryOnStockFlink(query));
        }
        String plan = session.plan(query);

        Outcome answer =
                Session.hasGpuNodes(plan) ? session.queryOnEngine(query) : session.query(query);

        Function<Outcome, List<String>> rows =
                ORDERED.contains(query) ? Outcome::rows : Outcome::sortedRows;
        assertThat(rows.apply(answer))
                .as(plan)
                .isNotEmpty()
                .isEqualTo(rows.apply(STOCK.get(query)));
        assertThat(plan).doesNotContain("Nodes on the GPU: 0,");
        Session.assertNoLeaks();
    }
}
