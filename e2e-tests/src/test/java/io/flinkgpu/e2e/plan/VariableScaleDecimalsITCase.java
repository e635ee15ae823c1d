package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.e2e.tpch.TpchFixture;
import io.flinkgpu.handoff.ArrowHandOff;
import io.flinkgpu.runtime.engine.EngineKind;
import org.apache.flink.table.api.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rounded decimals give stock Flink's answers, also where their scale is not their type's. */
@OnEachEngine
class VariableScaleDecimalsITCase {
    @Parameter private EngineKind engine;

    /** With Java's assertions on, stock Flink fails on such values too. */
    @Tag("no-assertions")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT SUM(ROUND(price, MOD(id, 3))) FROM sales",
                "SELECT SUM(ROUND(price, 1 + 0)), SUM(TRUNCATE(price, 1 - 1)) FROM sales",
                "SELECT store, SUM(TRUNCATE(price, MOD(id, 3))), MAX(ROUND(price, MOD(id, 2)) + 1) FROM sales GROUP BY store",
                "SELECT r, COUNT(*) FROM (SELECT ROUND(price, MOD(id, 3) - 1) AS r FROM sales) GROUP BY r",
                "SELECT id, CAST(r AS STRING) FROM (SELECT id, ROUND(price, MOD(id, 3)) AS r FROM sales ORDER BY r, id LIMIT 90)",
                "SELECT kind, SUM(ROUND(price, kind)) FROM sales s JOIN items i ON s.item = i.item GROUP BY kind",
                "SELECT id, ROUND(price, MOD(id, 3)) FROM sales",
                "SELECT SUM(r) FROM sales MATCH_RECOGNIZE (PARTITION BY id ORDER BY sold MEASURES ROUND(A.price, MOD(A.id, 3)) AS r PATTERN (A) DEFINE A AS A.price > 0)",
                "SELECT /*+ BROADCAST(i) */ SUM(r) FROM (SELECT ROUND(price, MOD(id, 3)) AS r, item FROM sales) s JOIN items i ON s.item = i.item",
                "SELECT SUM(r) FROM (SELECT ROUND(price, MOD(id, 3)) AS r, item FROM sales) s JOIN items i ON s.item = i.item"
            })
    void computedPlacesStayOnFlink(String query) throws Exception {
        assertStaysOnFlink(Shop.session(Cluster.GPU_SHUFFLE, engine), query);
    }

    @Tag("no-assertions")
    @Test
    void soDoThoseOfALookupTable() throws Exception {
        Session session = Shop.session(Cluster.GPU_SHUFFLE, engine);
        session.environment().registerCatalog("lookups", new PriceLookups("lookups"));
        session.execute(
                "CREATE TABLE lookups.shop.prices (id INT, price DECIMAL(9, 2), r AS ROUND(price, MOD(id, 3)))");
        String query =
                "SELECT SUM(r) FROM (SELECT id, PROCTIME() AS t FROM sales) s JOIN lookups.shop.prices FOR SYSTEM_TIME AS OF s.t AS p ON s.id = p.id";

        assertStaysOnFlink(session, query);
    }

    /** With distinct counts, Flink would exchange the rows before it sums them. */
    @Tag("no-assertions")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "l_partkey, l_suppkey, %s FROM lineitem WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01' GROUP BY l_partkey, l_suppkey",
                "l_orderkey, o_orderdate, %s FROM orders JOIN lineitem ON l_orderkey = o_orderkey WHERE o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15' GROUP BY l_orderkey, o_orderdate"
            })
    void computedPlacesKeepFlinksPhasesOfAnAggregate(String query) throws Exception {
        assertStaysOnFlink(
                TpchFixture.session(Cluster.GPU_SHUFFLE, engine),
                "SELECT " + query.formatted("SUM(ROUND(l_extendedprice, MOD(l_linenumber, 3)))"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT SUM(ROUND(price, 1)), SUM(ROUND(price, -1)), SUM(ROUND(price)), SUM(ROUND(price, 4)) FROM sales",
                "SELECT SUM(TRUNCATE(price, 1)), SUM(TRUNCATE(price, -1)), SUM(TRUNCATE(price)), SUM(TRUNCATE(price, 4)) FROM sales",
                "SELECT SUM(ROUND(price, 1 + 1)), SUM(TRUNCATE(price, CAST(1 AS SMALLINT))), SUM(ROUND(price, CAST(1 AS TINYINT))) FROM sales",
                "SELECT TRUNCATE(price, 1), TRUNCATE(price), COUNT(*) FROM sales GROUP BY TRUNCATE(price, 1), TRUNCATE(price)",
                "SELECT COUNT(*) FROM sales WHERE ROUND(price, MOD(id, 3)) > 50",
                "SELECT SUM(CAST(ROUND(price, MOD(id, 3)) AS DECIMAL(20, 2))), MAX(CAST(ROUND(price, MOD(id, 3)) AS DECIMAL(20, 1))) FROM sales",
                "SELECT MAX(CAST(ROUND(price, MOD(id, 3)) AS STRING)) FROM sales"
            })
    void otherRoundingIsConverted(String query) throws Exception {
        assertStockAnswer(
                Shop.session(Cluster.GPU_SHUFFLE, engine).set("table.gpu.fallback", "fail"), query);
    }

    @Test
    void aHandOffIsRefusedWithTheRemedy() throws Exception {
        Table rounded =
                Shop.session(Cluster.GPU_SHUFFLE, engine)
                        .environment()
                        .sqlQuery("SELECT ROUND(price, MOD(id, 3)) FROM sales");

        assertThatThrownBy(() -> ArrowHandOff.execute(rounded, batch -> {}))
                .hasStackTraceContaining("not written as a literal")
                .hasStackTraceContaining("CAST");
    }

    private static void assertStaysOnFlink(Session session, String query) throws Exception {
        Outcome answer = session.query(query);
        Session.assertSameRows(
                query, answer.sortedRows(), session.queryOnStockFlink(query).sortedRows());
        assertThat(answer.report().cudfTasks() + answer.report().hostTasks()).isZero();
        assertThat(session.plan(query)).contains("not written as a literal");
        Session.assertNoLeaks();
    }

    private static void assertStockAnswer(Session session, String query) throws Exception {
        Session.assertSameRows(
                query,
                session.queryOnEngine(query).sortedRows(),
                session.queryOnStockFlink(query).sortedRows());
        Session.assertNoLeaks();
    }
}
