package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.stage.StepMetric;
import io.flinkgpu.runtime.stage.StepReport;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The keys of a join's small side thin out its large side early, and change no answer. */
@OnEachEngine
class KeyFilterITCase {
    private static final String FEW =
            "(SELECT item, cost FROM items WHERE kind = 1 AND cost < 30) i";
    private static final String TOTALS =
            "(SELECT item, SUM(price) AS total FROM sales GROUP BY item) t";

    @Parameter private EngineKind engine;
    private Session session;

    @BeforeEach
    void open() throws Exception {
        session =
                Shop.session(Cluster.GPU_SHUFFLE, engine)
                        .set("table.optimizer.join.broadcast-threshold", "8000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT i.item, total FROM " + FEW + " JOIN " + TOTALS + " ON i.item = t.item",
                "SELECT i.item, total FROM " + FEW + " LEFT JOIN " + TOTALS + " ON i.item = t.item",
                "SELECT i.item, total FROM "
                        + FEW
                        + " JOIN "
                        + TOTALS
                        + " ON i.item IS NOT DISTINCT FROM t.item",
                "SELECT item FROM "
                        + FEW
                        + " WHERE cost * 4 < (SELECT MAX(price) FROM sales s WHERE s.item = i.item)",
                "SELECT item FROM "
                        + FEW
                        + " WHERE NOT EXISTS (SELECT 1 FROM sales s WHERE s.item = i.item AND s.price < i.cost)",
                "SELECT i.item, s.id FROM sales s RIGHT JOIN " + FEW + " ON i.item = s.item"
            })
    void dropsRowsThatCannotMatch(String query) throws Exception {
        assertThat(session.plan(query)).contains("GpuKeyFilter(keys=[item])");
        assertStockAnswer(query);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT t.item, total, cost FROM "
                        + FEW
                        + " RIGHT JOIN "
                        + TOTALS
                        + " ON i.item = t.item",
                "SELECT t.item, total, cost FROM "
                        + FEW
                        + " FULL JOIN "
                        + TOTALS
                        + " ON i.item = t.item",
                "SELECT total FROM "
                        + TOTALS
                        + " WHERE NOT EXISTS (SELECT 1 FROM "
                        + FEW
                        + " WHERE i.item = t.item)",
                "SELECT i.item, total FROM "
                        + FEW
                        + " JOIN "
                        + TOTALS
                        + " ON i.item = t.item UNION ALL SELECT item, total FROM "
                        + TOTALS,
                "SELECT i.item, n FROM "
                        + FEW
                        + " JOIN (SELECT item, id, COUNT(*) AS n FROM sales GROUP BY item, id HAVING 10 / COUNT(*) > 1) t ON i.item = t.item"
            })
    void leavesRowsThatMatterWithoutAPartner(String query) throws Exception {
        assertThat(session.plan(query)).doesNotContain("GpuKeyFilter");
        assertStockAnswer(query);
    }

    @Test
    void aGuessedSideThatTurnsOutSmallFiltersBothScans() throws Exception {
        List<StepReport> filters = filtersOfHaving("> 912");

        assertThat(filters).hasSize(2);
        assertThat(filters)
                .allSatisfy(
                        filter -> assertThat(filter.count(StepMetric.ROWS)).isBetween(1L, 400L));
    }

    @Test
    void aGuessedSideThatTurnsOutLargeFiltersNothing() throws Exception {
        assertThat(filtersOfHaving("> 679"))
                .extracting(filter -> filter.count(StepMetric.ROWS))
                .containsExactlyInAnyOrder(800L, 6000L);
    }

    /** The planner expects more items to pass the HAVING than it may broadcast. */
    private List<StepReport> filtersOfHaving(String condition) throws Exception {
        session.set("table.optimizer.join.broadcast-threshold", "300");
        return assertStockAnswer(
                        "SELECT i.name, s.id FROM items i JOIN sales s ON i.item = s.item WHERE i.item IN"
                                + " (SELECT item FROM sales GROUP BY item HAVING SUM(price) "
                                + condition
                                + ")")
                .steps()
                .stream()
                .filter(step -> step.label().name().equals("GpuKeyFilter"))
                .toList();
    }

    @Test
    void followsTheKeysThroughAnOuterJoin() throws Exception {
        String query =
                "SELECT i.item, total, name FROM "
                        + FEW
                        + " JOIN (SELECT t.item, total, name FROM "
                        + TOTALS
                        + " LEFT JOIN items ON t.item = items.item) named ON i.item = named.item";

        assertThat(session.plan(query)).contains("GpuKeyFilter(keys=[item])");
        assertStockAnswer(query);
    }

    @Test
    void flinksOptionSwitchesItOff() {
        session.set("table.optimizer.runtime-filter.enabled", "false");
        assertThat(
                        session.plan(
                                "SELECT total FROM "
                                        + FEW
                                        + " JOIN "
                                        + TOTALS
                                        + " ON i.item = t.item"))
                .contains("GpuHashJoin")
                .doesNotContain("GpuKeyFilter");
    }

    private Outcome assertStockAnswer(String query) throws Exception {
        Outcome outcome = session.assertStockRows(query);
        Session.assertNoLeaks();
        return outcome;
    }
}
