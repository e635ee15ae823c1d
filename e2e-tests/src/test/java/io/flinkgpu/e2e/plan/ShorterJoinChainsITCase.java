package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.tpch.TpchFixture;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.stage.StepReport;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A chain of joins of modest tables runs in one stage, unless the user fixes their order. */
@OnEachEngine
class ShorterJoinChainsITCase {
    private static final String TABLES =
            " FROM supplier JOIN (SELECT n_nationkey, n_name, r_name FROM nation JOIN region"
                    + " ON n_regionkey = r_regionkey WHERE r_name LIKE 'AS%') places ON s_nationkey = n_nationkey";
    private static final String SUPPLIERS = "s_name, n_name, r_name" + TABLES;

    @Parameter private EngineKind engine;
    private Session session;

    @BeforeEach
    void open() throws Exception {
        session = TpchFixture.session(Cluster.GPU_SHUFFLE, engine);
    }

    @Test
    void aTableMeetsTheTablesOfItsBuildSideOneByOne() throws Exception {
        assertThat(stagesWithJoins("SELECT " + SUPPLIERS)).isOne();
    }

    @Test
    void aTableWithAUniqueKeyIsHashedInPlaceOfALateResult() throws Exception {
        assertThat(
                        stagesWithJoins(
                                "SELECT s_name, ps_supplycost FROM part JOIN partsupp ON p_partkey = ps_partkey"
                                        + " JOIN supplier ON s_suppkey = ps_suppkey WHERE p_size = 7 AND p_brand = 'Brand#23'"))
                .isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"BROADCAST", "NEST_LOOP", "nest_loop"})
    void aHintKeepsItsBuildSide(String hint) throws Exception {
        assertThat(stagesWithJoins("SELECT /*+ " + hint + "(places) */ " + SUPPLIERS)).isEqualTo(2);
    }

    @Test
    void aHintInASubqueryDoesSoToo() throws Exception {
        assertThat(
                        stagesWithJoins(
                                "SELECT (SELECT /*+ NEST_LOOP(places) */ MAX(s_name || n_name || r_name)"
                                        + TABLES
                                        + ")"))
                .isEqualTo(2);
    }

    @Test
    void theWrittenOrderStaysIfReorderingIsSwitchedOff() throws Exception {
        session.set("table.optimizer.join-reorder-enabled", "false");

        assertThat(stagesWithJoins("SELECT " + SUPPLIERS)).isEqualTo(2);
    }

    private int stagesWithJoins(String query) throws Exception {
        Outcome outcome = session.assertStockRows(query);
        Session.assertNoLeaks();
        return outcome.steps().stream()
                .filter(step -> step.label().name().equals("GpuHashJoin"))
                .map(StepReport::stage)
                .collect(Collectors.toSet())
                .size();
    }
}
