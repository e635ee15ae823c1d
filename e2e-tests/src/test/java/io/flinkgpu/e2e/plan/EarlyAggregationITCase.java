package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.engine.EngineKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sales are added up before they meet their items, of which some repeat and some are missing. */
@OnEachEngine
class EarlyAggregationITCase {
    private static final String EARLY = "phase=[early]";
    private static final String JOINED = " FROM sales s JOIN items i ON s.item = i.item";
    private static final String PADDED = " FROM items i LEFT JOIN sales s ON s.item = i.item";

    @Parameter private EngineKind engine;
    private Session session;

    @BeforeEach
    void open() throws Exception {
        session =
                Shop.session(Cluster.GPU_SHUFFLE, engine)
                        .set("table.gpu.fallback", "fail")
                        .set("table.gpu.batch-size", "16kb")
                        .set("table.optimizer.join.broadcast-threshold", "40000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT name, cost, SUM(price), COUNT(*), AVG(price), MIN(id)"
                        + JOINED
                        + " GROUP BY name, cost",
                "SELECT name, cost, SUM(price * (1 - id)), MAX(weight)"
                        + JOINED
                        + " GROUP BY name, cost",
                // The sums wrap around.
                "SELECT name, cost, SUM(id * 1000000), AVG(id)" + JOINED + " GROUP BY name, cost",
                "SELECT name, COUNT(*)" + JOINED + " AND s.item > cost GROUP BY name",
                "SELECT name, COUNT(*), SUM(price) FROM sales s LEFT JOIN items i ON s.item = i.item GROUP BY name",
                "SELECT name, COUNT(price), SUM(price), AVG(id), MAX(store)"
                        + PADDED
                        + " GROUP BY name",
                "SELECT name, cost, COUNT(id) FROM items i FULL JOIN sales s ON s.item = i.item GROUP BY name, cost",
                "SELECT DISTINCT name, kind" + JOINED,
                "SELECT name, cost, COUNT(*) FROM sales s JOIN items i ON s.item IS NOT DISTINCT FROM i.item GROUP BY name, cost",
                // No row matches, which the estimates cannot tell.
                "SELECT COUNT(*), SUM(price), AVG(price), MIN(id) FROM sales JOIN items ON store = name",
                "SELECT store, weight, SUM(price), COUNT(*) FROM sales GROUP BY CUBE (store, weight)",
                "SELECT kind, name, SUM(price), GROUPING(name)"
                        + JOINED
                        + " GROUP BY ROLLUP (kind, name)"
            })
    void addsUpEarly(String query) throws Exception {
        assertThat(session.plan(query)).contains(EARLY);
        assertStockAnswer(query);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT name, COUNT(*)" + PADDED + " GROUP BY name",
                "SELECT name, AVG(price)" + PADDED + " GROUP BY name",
                "SELECT name, SUM(COALESCE(price, 1))" + PADDED + " GROUP BY name",
                "SELECT name, SUM(price), SUM(cost)" + JOINED + " GROUP BY name",
                "SELECT name, SUM(weight)" + JOINED + " GROUP BY name",
                "SELECT name, SUM(CAST(price AS DECIMAL(38, 2)))" + JOINED + " GROUP BY name",
                // Only sales without an item would divide by zero.
                "SELECT name, SUM(1000 / (s.item - 30))" + JOINED + " GROUP BY name"
            })
    void leavesWhatSubtotalsCouldChange(String query) throws Exception {
        assertThat(session.plan(query)).doesNotContain(EARLY);
        assertStockAnswer(query);
    }

    @Test
    void hidesNoErrorOfTheRowsThatItAddsUp() {
        String query =
                "SELECT name, cost, SUM(share) FROM (SELECT item, 1000 / (id - 77) AS share FROM sales) s"
                        + " JOIN items i ON s.item = i.item GROUP BY name, cost";

        assertThat(session.plan(query)).contains(EARLY);
        assertThatThrownBy(() -> session.queryOnStockFlink(query))
                .hasRootCauseInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> session.query(query))
                .hasRootCauseInstanceOf(ArithmeticException.class);
    }

    private void assertStockAnswer(String query) throws Exception {
        assertThat(session.queryOnEngine(query).sortedRows())
                .isNotEmpty()
                .isEqualTo(Shop.sortedStockRows(query));
        Session.assertNoLeaks();
    }
}
