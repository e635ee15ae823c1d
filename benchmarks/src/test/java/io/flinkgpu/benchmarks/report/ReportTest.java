package io.flinkgpu.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.benchmarks.answer.Answer;
import io.flinkgpu.benchmarks.answer.Comparison;
import io.flinkgpu.benchmarks.answer.RowOrder;
import io.flinkgpu.benchmarks.run.Benchmark;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Measurement;
import io.flinkgpu.benchmarks.run.Outcome;
import io.flinkgpu.benchmarks.run.Query;
import io.flinkgpu.benchmarks.run.Results;
import io.flinkgpu.benchmarks.run.Workload;
import io.flinkgpu.runtime.stage.JobReport;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private static final JobReport GPU = new JobReport(4, 0, 0);
    private static final JobReport HOST = new JobReport(0, 4, 0);
    private static final JobReport STOCK = new JobReport(0, 0, 0);
    private static final Outcome LATE = new Outcome.TimedOut(Duration.ofSeconds(60));

    private final Results results = new Results(false);

    @Test
    void takesTheSpeedUpOverQueriesThatBothFinish() {
        add(Contender.PLUGIN, 1, "q1", finished(9, 1, GPU));
        add(Contender.PLUGIN, 1, "q2", finished(9, 2, GPU));
        add(Contender.PLUGIN, 2, "q1", finished(2, 1, GPU));
        add(Contender.PLUGIN, 2, "q2", finished(3, 2, GPU));
        add(Contender.FLINK, 1, "q1", finished(10, 1, STOCK));
        add(Contender.FLINK, 1, "q2", LATE);

        assertThat(SpeedUp.of(results))
                .containsExactly(new SpeedUp(Contender.FLINK, List.of("q1"), 10, 2));
        assertThat(results.faults()).isEmpty();
        assertThat(Summary.of(results))
                .containsPattern("q2 +9.00 +3.00 +>60.00 +- +cudf +0 +unchecked")
                .containsPattern("total +18.00 +5.00 +10.00 \\(1 of 2\\) +5.00x")
                .contains("ran on the cuDF engine (GPU);", "no peer gave an answer: q2.")
                .doesNotContain("All answers agree");
    }

    @Test
    void neverCallsAHostRunAGpuRun() {
        add(Contender.PLUGIN, 1, "q1", finished(1, 1, HOST));
        assertThat(Summary.of(results))
                .contains("the host engine (CPU, no GPU)")
                .doesNotContainIgnoringCase("cudf");

        add(Contender.PLUGIN, 1, "q2", finished(1, 1, new JobReport(4, 0, 17)));
        assertThat(Summary.of(results))
                .contains("host engine (CPU) in others", "hostEvaluatedRows is 17");
    }

    @Test
    void faultsThePluginForFailingTimingOutOrNotRunning() {
        add(Contender.PLUGIN, 1, "q1", new Outcome.Failed(new ArithmeticException("/ by zero")));
        add(Contender.PLUGIN, 1, "q2", LATE);
        add(Contender.PLUGIN, 1, "q3", finished(1, 1, STOCK));

        assertThat(results.faults()).hasSize(3);
        assertThat(Summary.of(results))
                .contains(
                        "q1: failed: ArithmeticException: / by zero",
                        "q2: cancelled",
                        "q3: no task of the plugin ran");
    }

    @Test
    void checksEveryPassAndLeavesWrongAnswersOutOfTheSpeedUp() {
        StringWriter printed = new StringWriter();
        ProgressTable table =
                new ProgressTable(
                        new PrintWriter(new BufferedWriter(printed)),
                        workload(Path.of("data")),
                        false);
        table.measured(add(Contender.DUCKDB, 1, "q1", finished(1, 5, null)), results);
        table.measured(add(Contender.PLUGIN, 1, "q1", finished(1, 5, GPU)), results);
        table.measured(add(Contender.PLUGIN, 2, "q1", finished(1, 6, GPU)), results);
        table.measured(add(Contender.FLINK, 1, "q1", finished(8, 5, STOCK)), results);

        assertThat(printed.toString())
                .contains(
                        "differs from duckdb: row 1 is [6], expected [5]",
                        "the plugin's pass 2 DIFFERS")
                .containsPattern("flink +1 +total +8.00 +for 1 of 1");
        assertThat(results.faults()).singleElement().extracting(Measurement::pass).isEqualTo(2);
        assertThat(SpeedUp.of(results)).isEmpty();
    }

    @Test
    void keepsTheJsonWholeAfterEveryQuery(@TempDir Path directory) throws IOException {
        Benchmark benchmark =
                new Benchmark(
                        workload(directory),
                        Map.of(Contender.PLUGIN, 1, Contender.FLINK, 1),
                        Duration.ofSeconds(60),
                        Map.of(),
                        false);
        Path file = directory.resolve("new/report.json");
        JsonReport report =
                new JsonReport(
                        file,
                        benchmark,
                        new Machine("Xeon", 16, 8, 4, List.of("H100"), "17", "2.3.0"));

        report.measured(add(Contender.PLUGIN, 1, "q1", finished(2, 1, HOST)), results);
        JsonNode json = new ObjectMapper().readTree(file.toFile());
        assertThat(json.at("/complete").asBoolean(true)).isFalse();
        assertThat(json.at("/machine/gpus/0").asText()).isEqualTo("H100");
        assertThat(json.at("/systems/plugin/engine").asText()).isEqualTo("host");
        assertThat(json.at("/systems/plugin/options/table.gpu.fallback").asText())
                .isEqualTo("fail");

        report.measured(add(Contender.FLINK, 1, "q1", finished(8, 1, STOCK)), results);
        json = new ObjectMapper().readTree(file.toFile());
        assertThat(json.at("/complete").asBoolean()).isTrue();
        assertThat(json.at("/speedUp/flink/factor").asDouble()).isEqualTo(4);
        assertThat(json.at("/systems/plugin/runs/0/checkedAgainst/0").asText()).isEqualTo("flink");
    }

    private static Workload workload(Path directory) {
        return new Workload(
                "test", 1, directory, List.of(), List.of(), List.of(new Query("q1", "SELECT 1")));
    }

    private Measurement add(Contender contender, int pass, String query, Outcome outcome) {
        return results.add(
                contender,
                pass,
                query,
                outcome,
                new Comparison(RowOrder.of("SELECT 1"), () -> answer(0)));
    }

    private static Outcome finished(double seconds, int value, @Nullable JobReport report) {
        return new Outcome.Finished(seconds, answer(value), report);
    }

    private static Answer answer(int value) {
        return new Answer(List.of("v"), List.of(List.of(value)));
    }
}
