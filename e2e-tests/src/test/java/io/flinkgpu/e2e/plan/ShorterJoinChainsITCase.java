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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** A chain of joins of modest tables runs in one stage, unless a hint says otherwise. */
@OnEachEngine
class ShorterJoinChainsITCase {
    private static final String SUPPLIERS =
            "s_name, n_name, r_name FROM supplier JOIN (SELECT n_nationkey, n_name, r_name FROM nation JOIN region"
                    + " ON n_regionkey = r_regionkey WHERE r_name = 'ASIA') places ON s_nationkey = n_nationkey";

    @Parameter private EngineKind engine;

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

    @Test
    void aHintKeepsItsBuildSide() throws Exception {
        assertThat(stagesWithJoins("SELECT /*+ BROADCAST(places) */ " + SUPPLIERS)).isEqualTo(2);
    }

    private int stagesWithJoins(String query) throws Exception {
        Session session = TpchFixture.session(Cluster.GPU_SHUFFLE, engine);
        Outcome outcome = session.queryOnEngine(query);

        assertThat(outcome.sortedRows())
                .isNotEmpty()
                .isEqualTo(session.queryOnStockFlink(query).sortedRows());
        Session.assertNoLeaks();
        return outcome.steps().stream()
                .filter(step -> step.label().name().equals("GpuHashJoin"))
                .map(StepReport::stage)
                .collect(Collectors.toSet())
                .size();
    }
}
