package io.flinkgpu.benchmarks.everyday;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.benchmarks.report.Summary;
import io.flinkgpu.benchmarks.run.Benchmark;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Measurement;
import io.flinkgpu.benchmarks.run.Results;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EverydayITCase {
    @TempDir static Path directory;

    @Test
    void bothWritersStoreTheSameRows() throws InterruptedException {
        Results large =
                run(
                        EverydayWorkload.Writer.DUCKDB,
                        EverydayQueries.NAMES,
                        Map.of(Contender.DUCKDB, 1));
        Results small =
                run(
                        EverydayWorkload.Writer.FLINK,
                        EverydayQueries.NAMES,
                        Map.of(Contender.DUCKDB, 1));

        assertThat(small.all()).hasSize(EverydayQueries.NAMES.size() - 1);
        for (int i = 0; i < small.all().size(); i++) {
            assertThat(rows(small.all().get(i)))
                    .as(small.all().get(i).query())
                    .containsExactlyInAnyOrderElementsOf(rows(large.all().get(i)));
        }
    }

    /** Every node converts, the scans and sinks too, or the query would fail. */
    @Test
    void everyQueryRunsOnGpuNodesAndAgreesWithFlinkAndDuckDb() throws InterruptedException {
        List<String> queries = EverydayQueries.NAMES;
        TimeZone zone = TimeZone.getDefault();

        Results results =
                run(
                        EverydayWorkload.Writer.FLINK,
                        queries,
                        Map.of(Contender.DUCKDB, 1, Contender.FLINK, 1, Contender.PLUGIN, 1));

        assertThat(results.faults()).as(Summary.of(results)).isEmpty();
        assertThat(results.of(Contender.PLUGIN))
                .hasSameSizeAs(queries)
                .allSatisfy(
                        run -> {
                            assertThat(rows(run)).isNotEmpty();
                            assertThat(run.checks())
                                    .contains(new Measurement.Check(Contender.DUCKDB, null));
                        });
        assertThat(TimeZone.getDefault()).isEqualTo(zone);
    }

    private static Results run(
            EverydayWorkload.Writer writer, List<String> queries, Map<Contender, Integer> passes)
            throws InterruptedException {
        return new Benchmark(
                        EverydayWorkload.prepare(directory, 0.0005, writer, queries),
                        passes,
                        Duration.ofMinutes(5),
                        Map.of("table.gpu.fallback", "fail", "table.gpu.placement", "always"),
                        false)
                .run((measurement, results) -> {});
    }

    private static List<List<Object>> rows(Measurement measurement) {
        assertThat(measurement.finished()).as("%s", measurement).isPresent();
        return measurement.finished().orElseThrow().answer().rows();
    }
}
