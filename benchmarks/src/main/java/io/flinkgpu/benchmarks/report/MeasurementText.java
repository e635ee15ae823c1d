package io.flinkgpu.benchmarks.report;

import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Measurement;
import io.flinkgpu.benchmarks.run.Outcome;
import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.benchmarks.session.RootCause;
import io.flinkgpu.runtime.stage.StepMetric;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Formats the parts of a measurement, such as its time, engine and verdict, for the printed tables.
 */
final class MeasurementText {
    private static final Set<String> CONVERSIONS = Set.of("RowToGpu", "GpuToRow");

    private MeasurementText() {}

    static String number(double value) {
        return String.format(Locale.ROOT, "%.2f", value);
    }

    /** The seconds, or why there are none. */
    static String time(Measurement measurement) {
        if (measurement.outcome() instanceof Outcome.TimedOut late) {
            return ">" + number(late.limit().toMillis() / 1e3);
        }
        return measurement.finished().map(done -> number(done.seconds())).orElse("failed");
    }

    /** What really did the work. */
    static String engine(Measurement measurement) {
        if (measurement.contender() == Contender.DUCKDB
                || measurement.contender() == Contender.SPARK) {
            return measurement.contender().toString();
        }
        return measurement.report().map(report -> EngineUse.of(report).label()).orElse("-");
    }

    static String hostEvaluatedRows(Measurement measurement) {
        return measurement
                .report()
                .filter(report -> measurement.contender() == Contender.PLUGIN)
                .map(report -> String.valueOf(report.hostEvaluatedRows()))
                .orElse("-");
    }

    /** The rows that passed between Flink's operators and the plugin's, the result included. */
    static String convertedRows(Measurement measurement) {
        return measurement
                .finished()
                .map(Outcome.Finished::timeline)
                .map(
                        timeline ->
                                timeline.steps().stream()
                                        .filter(step -> CONVERSIONS.contains(step.label().name()))
                                        .mapToLong(step -> step.count(StepMetric.ROWS))
                                        .sum())
                .map(String::valueOf)
                .orElse("-");
    }

    static String verdict(Measurement measurement) {
        if (measurement.finished().isEmpty() || measurement.contender() == Contender.DUCKDB) {
            return "-";
        }
        if (measurement.checks().isEmpty()) {
            return "unchecked";
        }
        return measurement.checks().stream()
                .map(
                        check ->
                                (check.difference() == null ? "= " : "DIFFERS from ")
                                        + check.against())
                .collect(Collectors.joining(", "));
    }

    /** All that went wrong, a sentence each. */
    static List<String> problems(Measurement measurement) {
        List<String> problems = new ArrayList<>();
        if (measurement.outcome() instanceof Outcome.Failed failed) {
            problems.add("failed: " + RootCause.of(failed.cause()));
        }
        if (measurement.outcome() instanceof Outcome.TimedOut) {
            problems.add("cancelled at the time limit");
        }
        if (measurement.missedThePlugin()) {
            problems.add(
                    "no task of the plugin ran: check that table.gpu.enabled is true and that"
                            + " the plugin comes before Flink on the classpath");
        }
        for (Measurement.Check check : measurement.checks()) {
            if (check.difference() != null) {
                problems.add("differs from " + check.against() + ": " + check.difference());
            }
        }
        return problems;
    }
}
