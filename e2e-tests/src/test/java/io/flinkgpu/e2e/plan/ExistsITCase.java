package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.util.stream.Stream;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** EXISTS and NOT EXISTS over rows that have tens of billions of pairs with equal keys. */
@OnEachEngine
class ExistsITCase {
    private static final int ROWS = Integer.getInteger("flinkgpu.test.rows", 300_000);

    @Parameter private EngineKind engine;

    private record Case(String node, String condition, long count) {}

    static Stream<Case> cases() {
        return Stream.of(
                new Case(
                        "GpuHashJoin",
                        "EXISTS (SELECT 1 FROM t b WHERE b.k = a.k AND b.id <> a.id)",
                        ROWS),
                new Case(
                        "GpuHashJoin",
                        "NOT EXISTS (SELECT 1 FROM t b WHERE b.k = a.k AND b.id > a.id)",
                        3),
                new Case(
                        "GpuNestedLoopJoin",
                        "EXISTS (SELECT 1 FROM t b WHERE b.id < a.id)",
                        ROWS - 1));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void countsTheRowsThatPass(Case exists) throws Exception {
        Session session =
                new Session(Cluster.GPU_SHUFFLE, engine, Cluster.SLOTS)
                        .execute(
                                "CREATE TABLE numbers (id INT) WITH ('connector' = 'datagen', 'number-of-rows' = '"
                                        + ROWS
                                        + "', 'rows-per-second' = '100000000', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '"
                                        + ROWS
                                        + "')")
                        .execute("CREATE VIEW t AS SELECT id, MOD(id, 3) AS k FROM numbers");
        String query = "SELECT COUNT(*) FROM t a WHERE " + exists.condition();

        assertThat(session.plan(query)).contains(exists.node());
        assertThat(session.queryOnEngine(query).rows())
                .containsExactly(String.valueOf(exists.count()));
        Session.assertNoLeaks();
    }
}
