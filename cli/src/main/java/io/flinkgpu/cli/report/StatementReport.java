package io.flinkgpu.cli.report;

import io.flinkgpu.benchmarks.estimate.Estimate;
import io.flinkgpu.benchmarks.estimate.JobProfile;
import io.flinkgpu.cli.script.Script;
import io.flinkgpu.hook.Forecast;
import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.runtime.stage.JobReport;
import io.flinkgpu.runtime.stage.StepMetric;
import io.flinkgpu.runtime.stage.StepReport;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.JobID;

/**
 * What a report shows for one statement of a script: its plan and, if it ran, its measurements.
 *
 * @param plan nothing if the plugin has not planned it
 * @param remark why there is no plan
 * @param run nothing if it has not run
 * @param forecast nothing unless the plugin has planned it without running it
 * @param assessment nothing unless it ran on stock Flink for that
 */
@Internal
public record StatementReport(
        Script.Statement statement,
        Optional<PlanReport> plan,
        String remark,
        Optional<Run> run,
        Optional<Forecast> forecast,
        Verdict verdict,
        Optional<Assessment> assessment) {
    /** Where a statement runs, or why that is not known. */
    public enum Verdict {
        /** No operator, expression or file is left to Flink. */
        GPU,
        PARTLY,
        FLINK,
        SKIPPED,
        FAILED
    }

    /** A statement that was given to a planner. */
    public StatementReport(
            Script.Statement statement,
            Optional<PlanReport> plan,
            String remark,
            Optional<Run> run) {
        this(
                statement,
                plan,
                remark,
                run,
                Optional.empty(),
                plan.map(StatementReport::verdict).orElse(Verdict.FLINK),
                Optional.empty());
    }

    public static StatementReport explained(Script.Statement statement, Forecast forecast) {
        Verdict verdict = verdict(forecast.plan());
        boolean decodesAll =
                forecast.nodes().values().stream().allMatch(node -> node.hostDecoded().isEmpty());
        return new StatementReport(
                statement,
                Optional.of(forecast.plan()),
                "",
                Optional.empty(),
                Optional.of(forecast),
                verdict == Verdict.GPU && !decodesAll ? Verdict.PARTLY : verdict,
                Optional.empty());
    }

    public static StatementReport withoutPlan(
            Script.Statement statement, Verdict verdict, String remark) {
        return new StatementReport(
                statement,
                Optional.empty(),
                remark,
                Optional.empty(),
                Optional.empty(),
                verdict,
                Optional.empty());
    }

    private static Verdict verdict(PlanReport plan) {
        if (plan.count(PlanReport.Place.GPU) == 0) {
            return Verdict.FLINK;
        }
        return plan.nodes().stream()
                        .flatMap(node -> node.reasons().stream())
                        .allMatch(Reason::isSecondary)
                ? Verdict.GPU
                : Verdict.PARTLY;
    }

    /** A run on stock Flink, and what follows from it for a GPU. */
    public record Assessment(JobProfile stock, Estimate estimate) {}

    public StatementReport with(Assessment made) {
        return new StatementReport(
                statement, plan, remark, run, forecast, verdict, Optional.of(made));
    }

    Optional<Estimate> estimate() {
        return assessment.map(Assessment::estimate);
    }

    /**
     * The measurements of a job.
     *
     * @param fetchedRows those of a query's result
     */
    public record Run(
            JobID id, double seconds, long fetchedRows, JobReport job, List<StepReport> steps) {
        /** A node's counts over all its tasks; none if it was not measured. */
        Map<StepMetric, Long> counts(PlanReport.Node node) {
            List<StepReport> own =
                    steps.stream().filter(step -> step.label().node() == node.id()).toList();
            Map<StepMetric, Long> counts = new EnumMap<>(StepMetric.class);
            for (StepReport step : own) {
                step.counts()
                        .forEach((metric, count) -> counts.merge(metric, count, merge(metric)));
            }
            return counts;
        }

        /**
         * The stages on both sides of an exchange count its rows, and the time of each is its own.
         */
        private static BinaryOperator<Long> merge(StepMetric metric) {
            return switch (metric) {
                case ROWS, BATCHES, BYTES -> Math::max;
                default -> Long::sum;
            };
        }
    }

    /** The outcome in one line. */
    String summary() {
        return plan.map(
                        known ->
                                "Nodes on the GPU: %d, on Flink: %d. Conversions: %d."
                                        .formatted(
                                                known.count(PlanReport.Place.GPU),
                                                known.count(PlanReport.Place.FLINK),
                                                known.count(PlanReport.Place.CONVERSION)))
                .orElse(remark);
    }
}
