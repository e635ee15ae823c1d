package io.flinkgpu.e2e.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.stage.StepMetric;
import io.flinkgpu.runtime.stage.StepReport;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A job's accumulators tell what each plan node did. */
class StepMetricsITCase {
    @Test
    void onHost() throws Exception {
        check(EngineKind.HOST);
    }

    @Tag("gpu")
    @Test
    void onCudf() throws Exception {
        check(EngineKind.CUDF);
    }

    @Test
    void aLimitEndsTheScanIfNothingBeforeItCanFail() throws Exception {
        Outcome outcome =
                Shop.session(Cluster.GPU_SHUFFLE, EngineKind.HOST)
                        .set("table.gpu.batch-size", "4kb")
                        .queryOnEngine(
                                "SELECT * FROM sales WHERE ABS(id) + COALESCE(item, 0) > 9 LIMIT 1");

        assertThat(outcome.rows()).hasSize(1);
        assertThat(outcome.steps().get(0).label().name()).isEqualTo("GpuScan");
        assertThat(outcome.steps().get(0).count(StepMetric.ROWS)).isBetween(1L, 5999L);
    }

    @Test
    void theBranchesOfAListOfValuesGiveOneBatch() throws Exception {
        List<StepReport> steps =
                Shop.session(Cluster.GPU_SHUFFLE, EngineKind.HOST)
                        .queryOnEngine("VALUES (ARRAY[1]), (ARRAY[2]), (ARRAY[3])")
                        .steps();

        assertThat(steps)
                .extracting(step -> step.label().name())
                .containsExactly("GpuValues", "GpuBranches", "GpuToRow");
        assertThat(steps.get(2).count(StepMetric.ROWS)).isEqualTo(3);
        assertThat(steps.get(2).count(StepMetric.BATCHES)).isEqualTo(1);
    }

    private static void check(EngineKind engine) throws Exception {
        Session session =
                Shop.session(Cluster.GPU_SHUFFLE, engine).set("table.gpu.disabled", "MOD");
        Outcome outcome =
                session.query(
                        "SELECT store, COUNT(*) FROM sales WHERE MOD(id, 4) = 1 GROUP BY store");
        assertThat(outcome.rows()).hasSize(11);
        List<StepReport> steps = outcome.steps();

        assertThat(steps)
                .extracting(step -> step.label().name())
                .containsExactly(
                        "GpuScan",
                        "GpuCalc",
                        "GpuAggregate",
                        "GpuExchange",
                        "GpuExchange",
                        "GpuAggregate",
                        "GpuToRow");
        long partial = steps.get(2).count(StepMetric.ROWS);
        assertThat(partial).isBetween(11L, 33L);
        assertThat(steps)
                .extracting(step -> step.count(StepMetric.ROWS))
                .containsExactly(6000L, 1500L, partial, partial, partial, 11L, 11L);
        assertThat(steps)
                .allSatisfy(
                        step -> {
                            assertThat(step.count(StepMetric.BYTES)).isPositive();
                            assertThat(step.count(StepMetric.TIME))
                                    .isGreaterThan(
                                            step.count(StepMetric.PERMIT_WAIT)
                                                    + step.count(StepMetric.READ_WAIT));
                        });
        assertThat(steps)
                .extracting(step -> step.count(StepMetric.HOST_ROWS))
                .containsExactly(0L, engine == EngineKind.CUDF ? 6000L : 0L, 0L, 0L, 0L, 0L, 0L);
        assertThat(steps.get(4).start()).isAfter(steps.get(3).end());
        Session.assertNoLeaks();
    }
}
