package io.flinkgpu.e2e.tpch;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.benchmarks.tpch.TpchQueries;
import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Golden;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The plans of the 22 queries, as golden files. */
class TpchPlanTest {
    static IntStream numbers() {
        return IntStream.rangeClosed(1, TpchQueries.COUNT);
    }

    @ParameterizedTest(name = "Q{0}")
    @MethodSource("numbers")
    void planIsUnchanged(int number) throws Exception {
        String name = String.format("plans/tpch/q%02d.txt", number);
        String plan =
                TpchFixture.session(Cluster.GPU_SHUFFLE, EngineKind.HOST)
                        .set("table.gpu.fallback", "fail")
                        .plan(TpchFixture.query(number));

        Golden.check(Path.of("src/test/resources", name), plan);
        assertThat(plan).doesNotContain("Flink's code").endsWith("on Flink: 0. Conversions: 1.\n");
    }
}
