package io.flinkgpu.cli.report;

import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.hook.Forecast;
import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.stage.JobReport;
import io.flinkgpu.runtime.stage.StepMetric;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns a plan node's notes and measurements into the phrases that the text report and the HTML
 * report both show.
 */
final class ReportPhrases {
    private ReportPhrases() {}

    static List<String> notes(PlanReport.Node node) {
        String lead =
                node.place() == PlanReport.Place.FLINK
                        ? "stays on Flink: "
                        : "Flink's code evaluates ";
        return node.reasons().stream().map(note -> lead + note).toList();
    }

    /** What is expected of a node, where that is more than its plan shows. */
    static List<String> expectations(StatementReport statement, PlanReport.Node node) {
        List<String> phrases = new ArrayList<>();
        statement
                .forecast()
                .map(forecast -> forecast.of(node))
                .ifPresent(
                        expected -> {
                            if (expected.standIn().isPresent()) {
                                phrases.add(
                                        expected.basis() == Forecast.Basis.UNKNOWN
                                                ? "a stand-in of unknown size"
                                                : "a stand-in, estimated at "
                                                        + counted(
                                                                Math.round(expected.rows()),
                                                                "row"));
                            }
                            expected.hostDecoded()
                                    .forEach(
                                            files ->
                                                    phrases.add(
                                                            "Flink's reader decodes "
                                                                    + of(files)
                                                                    + ": "
                                                                    + files.reason()));
                            expected.declines()
                                    .forEach(
                                            decline ->
                                                    phrases.add(
                                                            decline.function()
                                                                    + " declines "
                                                                    + decline.values()));
                        });
        return phrases;
    }

    static String of(Forecast.Files files) {
        return files.count() == 1
                ? files.example()
                : (files.isSample() ? "about " : "")
                        + counted(files.count(), "file")
                        + " such as "
                        + files.example();
    }

    private static String counted(long count, String noun) {
        return number(count) + " " + noun + (count == 1 ? "" : "s");
    }

    static List<String> warnings(StatementReport statement) {
        return statement.forecast().stream()
                .flatMap(forecast -> forecast.warnings().stream())
                .map(warning -> "Warning: " + warning + ".")
                .toList();
    }

    static String terms(PlanReport.Node node) {
        return node.terms().entrySet().stream()
                .map(term -> term.getKey() + "=[" + term.getValue() + "]")
                .collect(Collectors.joining(", "));
    }

    /** The whole job, with its spills and declines. */
    static String of(StatementReport.Run run) {
        JobReport job = run.job();
        List<String> parts = new ArrayList<>();
        parts.add(
                String.format(
                        Locale.ROOT,
                        "Ran in %.2f s on %s",
                        run.seconds(),
                        EngineUse.of(job).description()));
        parts.add(
                "spilled "
                        + bytes(job.count(MemoryMetric.SPILLED_BYTES))
                        + ", to disk "
                        + bytes(job.count(MemoryMetric.DISK_BYTES)));
        job.memory()
                .forEach(
                        (metric, count) -> {
                            if (metric != MemoryMetric.SPILLED_BYTES
                                    && metric != MemoryMetric.DISK_BYTES) {
                                parts.add(metric + " " + number(count));
                            }
                        });
        if (job.cudfTasks() > 0) {
            parts.add(number(job.hostEvaluatedRows()) + " rows declined to the host");
        }
        return String.join("; ", parts) + ".";
    }

    /** One node; nothing if it was not measured. */
    static String of(Map<StepMetric, Long> counts) {
        if (counts.isEmpty()) {
            return "";
        }
        ToLongFunction<StepMetric> count = metric -> counts.getOrDefault(metric, 0L);
        List<String> parts =
                new ArrayList<>(
                        List.of(
                                number(count.applyAsLong(StepMetric.ROWS)) + " rows",
                                bytes(count.applyAsLong(StepMetric.BYTES)),
                                time(count.applyAsLong(StepMetric.TIME))));
        Stream.of(
                        Map.entry(StepMetric.PERMIT_WAIT, " queued"),
                        Map.entry(StepMetric.READ_WAIT, " reading"),
                        Map.entry(StepMetric.PREPARE, " preparing"),
                        Map.entry(StepMetric.COPY, " copying"),
                        Map.entry(StepMetric.DECODE, " decoding"))
                .filter(part -> count.applyAsLong(part.getKey()) >= 1_000_000)
                .forEach(
                        part ->
                                parts.add(
                                        time(count.applyAsLong(part.getKey())) + part.getValue()));
        if (count.applyAsLong(StepMetric.DECLINES) > 0) {
            parts.add(
                    number(count.applyAsLong(StepMetric.DECLINES))
                            + " declines of "
                            + number(count.applyAsLong(StepMetric.HOST_ROWS))
                            + " rows");
        }
        return String.join(", ", parts);
    }

    private static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    private static String time(long nanoseconds) {
        return nanoseconds < 1e9
                ? String.format(Locale.ROOT, "%.1f ms", nanoseconds / 1e6)
                : String.format(Locale.ROOT, "%.2f s", nanoseconds / 1e9);
    }

    static String bytes(long count) {
        int power = count < 1024 ? 0 : (63 - Long.numberOfLeadingZeros(count)) / 10;
        return power == 0
                ? count + " B"
                : String.format(
                        Locale.ROOT,
                        "%.1f %ciB",
                        count / Math.pow(1024, power),
                        " KMGTPE".charAt(power));
    }
}
