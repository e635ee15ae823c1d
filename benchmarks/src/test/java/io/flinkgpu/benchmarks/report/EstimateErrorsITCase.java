package io.flinkgpu.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.benchmarks.estimate.Estimate;
import io.flinkgpu.benchmarks.estimate.JobProfile;
import io.flinkgpu.benchmarks.estimate.TimeModel;
import io.flinkgpu.benchmarks.run.Benchmark;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Results;
import io.flinkgpu.benchmarks.tpch.TpchWorkload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EstimateErrorsITCase {
    @TempDir Path folder;

    @Test
    void aRecordOfStockFlinkMeetsThePluginsTimesInAnother() throws Exception {
        Benchmark benchmark =
                new Benchmark(
                        TpchWorkload.prepare(folder.resolve("data"), 0.001, List.of(3)),
                        Map.of(Contender.FLINK, 1),
                        Duration.ofMinutes(2),
                        Map.of(),
                        false);
        Path stock = folder.resolve("flink.json");
        Results results = benchmark.run(new JsonReport(stock, benchmark, Machine.detect()));

        JobProfile job =
                Objects.requireNonNull(results.all().get(0).finished().orElseThrow().profile());
        assertThat(job.usesGpu()).isTrue();
        assertThat(job.stages())
                .allMatch(stage -> stage.staying().isEmpty() && !stage.convertsFiles());
        assertThat(
                        job.stages().stream()
                                .flatMap(stage -> stage.operators().stream())
                                .filter(name -> name.matches(".*(Scan|Join|Sink)")))
                .containsExactlyInAnyOrder(
                        "TableSourceScan",
                        "TableSourceScan",
                        "TableSourceScan",
                        "HashJoin",
                        "HashJoin",
                        "Sink");

        Estimate estimate = TimeModel.CURRENT.estimate(job);
        assertThat(EstimateErrors.of(List.of(stock, plugin(benchmark, estimate.likely(), 0))))
                .contains(
                        "of 1 estimates, 1 are within a factor of 2 (median 1.00, worst 1.00), 1 have the time in their range");
        assertThat(EstimateErrors.of(List.of(plugin(benchmark, 5 * estimate.likely(), 0), stock)))
                .contains(
                        "0 are within a factor of 2 (median 5.00, worst 5.00), 0 have the time in their range");
        assertThatThrownBy(() -> EstimateErrors.of(List.of(stock, plugin(benchmark, 1, 3))))
                .hasMessageContaining("with the plugin on a GPU");
    }

    @Test
    void anotherFileIsNamed() throws IOException {
        for (String content : List.of("", "[1]", "not JSON")) {
            Path file = Files.writeString(folder.resolve("other"), content);
            assertThatThrownBy(() -> EstimateErrors.of(List.of(file)))
                    .hasMessage(file + " is not the JSON record of a benchmark");
        }
    }

    /** Only the second pass counts. */
    private Path plugin(Benchmark benchmark, double seconds, int hostTasks) throws IOException {
        return Files.writeString(
                folder.resolve("plugin.json"),
                """
            {"benchmark": "%s", "scale": 0.001, "systems": {"plugin": {"runs": [
              {"query": "q3", "status": "finished", "seconds": 1000, "hostTasks": %d},
              {"query": "q3", "status": "finished", "seconds": %s, "hostTasks": %d}]}}}
            """
                        .formatted(benchmark.workload().name(), hostTasks, seconds, hostTasks));
    }
}
