package io.flinkgpu.e2e.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.benchmarks.tpch.TpchQueries;
import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.tpch.TpchFixture;
import io.flinkgpu.runtime.InjectedFaults;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.stage.JobReport;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Whole jobs give stock Flink's answers under tiny limits, and their metrics say how. */
@OnEachEngine
class OutOfCoreITCase {
    private static final long SEED = Long.getLong("flinkgpu.test.seed", 1);
    private static final double FAILURE_PROBABILITY = 0.02;

    @Parameter private EngineKind engine;

    @ParameterizedTest
    @EnumSource
    void eachPathSurvivesAllocationFailures(HeavyQuery query) throws Exception {
        List<String> expected = TpchFixture.stockAnswer(query.sql, TpchFixture.SCALE);
        try (InjectedFaults faults = InjectedFaults.allocationFailures(SEED, FAILURE_PROBABILITY)) {
            JobReport report =
                    check(
                            limited(Cluster.GPU_SHUFFLE, TpchFixture.SCALE, "512kb")
                                    .set("table.gpu.memory.host-limit", "128kb"),
                            query.sql,
                            expected);
            assertThat(report.memory())
                    .containsKeys(
                            query.path,
                            MemoryMetric.SPILLED_BYTES,
                            MemoryMetric.DISK_BYTES,
                            MemoryMetric.RETRIES);
        }
    }

    @Test
    void ampleMemoryTakesNoneOfThePaths() throws Exception {
        Session session = TpchFixture.session(Cluster.GPU_SHUFFLE, engine);
        for (HeavyQuery query :
                List.of(HeavyQuery.AGGREGATE, HeavyQuery.SORT, HeavyQuery.FULL_JOIN)) {
            assertThat(
                            check(
                                            session,
                                            query.sql,
                                            TpchFixture.stockAnswer(query.sql, TpchFixture.SCALE))
                                    .memory())
                    .isEmpty();
        }
    }

    @Tag("slow")
    @ParameterizedTest(name = "SF{0} in {1} on {2}, failing with probability {3}")
    @CsvSource({
        "0.01, 2mb, GPU_SHUFFLE, 0",
        "0.01, 2mb, STOCK_SHUFFLE, 0.02",
        "0.1, 16mb, GPU_SHUFFLE, 0.02"
    })
    void tpchFitsSmallLimits(double scale, String limit, Cluster cluster, double probability)
            throws Exception {
        JobReport total = tpch(limited(cluster, scale, limit), scale, probability);
        if (probability > 0) {
            assertThat(total.count(MemoryMetric.RETRIES)).isPositive();
        }
    }

    /** The plans of TPC-H keep so little state that it takes the least limit to divide it. */
    @Tag("slow")
    @Test
    void tpchGoesOutOfCoreUnderTheLeastLimit() throws Exception {
        Session session =
                limited(Cluster.GPU_SHUFFLE, TpchFixture.SCALE, "128kb")
                        .set("table.gpu.memory.host-limit", "32kb");
        assertThat(tpch(session, TpchFixture.SCALE, FAILURE_PROBABILITY).memory())
                .containsKeys(
                        MemoryMetric.DISK_BYTES,
                        MemoryMetric.PARTITIONED_JOINS,
                        MemoryMetric.PARTITIONED_AGGREGATES,
                        MemoryMetric.REPARTITIONS);
    }

    private static JobReport tpch(Session session, double scale, double probability)
            throws Exception {
        session.set("table.gpu.fallback", "fail");
        JobReport total = new JobReport(0, 0, 0);
        try (InjectedFaults faults = InjectedFaults.allocationFailures(SEED, probability)) {
            for (int number = 1; number <= TpchQueries.COUNT; number++) {
                String query = TpchQueries.text(number, scale);
                total = total.plus(check(session, query, TpchFixture.stockAnswer(query, scale)));
            }
        }
        System.out.printf(
                "TPC-H SF%s in %s: %s%n",
                scale, session.environment().getConfig().get(GpuOptions.DEVICE_LIMIT), total);
        assertThat(total.hostEvaluatedRows()).isZero();
        return total;
    }

    private Session limited(Cluster cluster, double scale, String limit) throws Exception {
        return TpchFixture.session(cluster, engine, scale)
                .set("table.gpu.memory.device-limit", limit)
                .set("table.gpu.memory.host-limit", limit);
    }

    private static JobReport check(Session session, String query, List<String> expected)
            throws Exception {
        Outcome answer = session.queryOnEngine(query);
        assertThat(answer.rows()).as(query).isEqualTo(expected);
        Session.assertNoLeaks();
        return answer.report();
    }
}
