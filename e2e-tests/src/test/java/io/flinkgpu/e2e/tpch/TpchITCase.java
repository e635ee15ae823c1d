package io.flinkgpu.e2e.tpch;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.benchmarks.tpch.TpchQueries;
import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.util.stream.IntStream;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The 22 queries give stock Flink's rows in stock Flink's order, with nothing left on Flink. */
@OnEachEngine
class TpchITCase {
    @Parameter private EngineKind engine;

    static IntStream numbers() {
        return IntStream.rangeClosed(1, TpchQueries.COUNT);
    }

    @ParameterizedTest(name = "Q{0}")
    @MethodSource("numbers")
    void withTheShuffleService(int number) throws Exception {
        check(number, TpchFixture.session(Cluster.GPU_SHUFFLE, engine));
    }

    @ParameterizedTest(name = "Q{0}")
    @MethodSource("numbers")
    void withSmallBatchesPartitionedJoinsAndInlineBlocks(int number) throws Exception {
        check(
                number,
                TpchFixture.session(Cluster.STOCK_SHUFFLE, engine)
                        .set("table.gpu.batch-size", "64kb")
                        .set("table.optimizer.join.broadcast-threshold", "-1"));
    }

    private void check(int number, Session session) throws Exception {
        Outcome answer =
                session.set("table.gpu.fallback", "fail").queryOnEngine(TpchFixture.query(number));

        assertThat(answer.rows()).isEqualTo(TpchFixture.stockAnswer(number));
        assertThat(answer.report().hostEvaluatedRows()).isZero();
        Session.assertNoLeaks();
    }
}
