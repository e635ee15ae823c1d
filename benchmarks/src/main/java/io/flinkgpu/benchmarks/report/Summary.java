package io.flinkgpu.benchmarks.report;

import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Measurement;
import io.flinkgpu.benchmarks.run.Results;
import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.runtime.stage.JobReport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Builds the text that ends a benchmark: the times of every pass side by side, the speed-ups, the
 * engine that ran, and any failures or wrong answers.
 */
@Internal
public final class Summary {
    private static final List<Contender> COLUMNS =
            List.of(Contender.PLUGIN, Contender.FLINK, Contender.SPARK, Contender.DUCKDB);

    private Summary() {}

    public static String of(Results results) {
        List<String> lines = new ArrayList<>(align(table(results)));
        lines.add("");
        if (results.of(Contender.PLUGIN).stream().anyMatch(one -> one.report().isPresent())) {
            JobReport report = results.pluginReport();
            lines.add(
                    "The plugin's queries ran on %s; hostEvaluatedRows is %s over all passes."
                            .formatted(
                                    EngineUse.of(report).description(),
                                    report.hostEvaluatedRows()));
            if (!report.memory().isEmpty()) {
                lines.add("Memory was short: %s over all passes.".formatted(report.memory()));
            }
        }
        for (SpeedUp speedUp : SpeedUp.of(results)) {
            lines.add(
                    "Speed-up over %s: %sx (%s s in its pass %s, %s s in the plugin's pass %s; queries that both finish: %s)."
                            .formatted(
                                    speedUp.peer(),
                                    MeasurementText.number(speedUp.factor()),
                                    MeasurementText.number(speedUp.peerSeconds()),
                                    results.passes(speedUp.peer()),
                                    MeasurementText.number(speedUp.pluginSeconds()),
                                    results.passes(Contender.PLUGIN),
                                    speedUp.queries().size()));
        }
        lines.addAll(conclusion(results));
        return String.join("\n", lines) + "\n";
    }

    /**
     * Compares the plugin's last pass on each further workload with that on the first.
     *
     * @param all by the names of workloads that have the same queries
     */
    public static List<String> sideBySide(Map<String, Results> all) {
        List<String> names = List.copyOf(all.keySet());
        List<Map<String, Double>> times =
                all.values().stream()
                        .map(results -> SpeedUp.lastPass(results, Contender.PLUGIN))
                        .toList();
        List<String> lines = new ArrayList<>();
        for (int i = 1; i < names.size(); i++) {
            List<String> shared =
                    times.get(i).keySet().stream().filter(times.get(0)::containsKey).toList();
            if (!shared.isEmpty()) {
                double first = SpeedUp.sum(times.get(0), shared);
                double other = SpeedUp.sum(times.get(i), shared);
                lines.add(
                        "The plugin takes %sx as long for %s as for %s (%s s and %s s; queries that finish in both: %s)."
                                .formatted(
                                        MeasurementText.number(other / first),
                                        names.get(i),
                                        names.get(0),
                                        MeasurementText.number(other),
                                        MeasurementText.number(first),
                                        shared.size()));
            }
        }
        return lines;
    }

    private static List<List<String>> table(Results results) {
        List<String> queries = results.all().stream().map(Measurement::query).distinct().toList();
        List<List<String>> columns = new ArrayList<>();
        columns.add(column("query", queries, query -> query, "total"));
        for (Contender contender : COLUMNS) {
            for (int pass = 1; pass <= results.passes(contender); pass++) {
                List<Measurement> runs = results.of(contender, pass);
                double[] times =
                        runs.stream().flatMapToDouble(one -> one.seconds().stream()).toArray();
                String share =
                        times.length == queries.size()
                                ? ""
                                : " (" + times.length + " of " + queries.size() + ")";
                columns.add(
                        column(
                                contender + " #" + pass,
                                queries,
                                cell(runs, MeasurementText::time),
                                MeasurementText.number(Arrays.stream(times).sum()) + share));
            }
        }
        List<Measurement> plugin = results.of(Contender.PLUGIN, results.passes(Contender.PLUGIN));
        for (SpeedUp speedUp : SpeedUp.of(results)) {
            Map<String, Double> peerTimes = SpeedUp.lastPass(results, speedUp.peer());
            columns.add(
                    column(
                            "vs " + speedUp.peer(),
                            queries,
                            cell(plugin, one -> ratio(peerTimes.get(one.query()), one.seconds())),
                            MeasurementText.number(speedUp.factor()) + "x"));
        }
        if (!plugin.isEmpty()) {
            columns.add(column("engine", queries, cell(plugin, MeasurementText::engine), ""));
            columns.add(
                    column(
                            "hostEvaluatedRows",
                            queries,
                            cell(plugin, MeasurementText::hostEvaluatedRows),
                            ""));
            if (plugin.stream().anyMatch(Measurement::mayFallBack)) {
                columns.add(
                        column(
                                "convertedRows",
                                queries,
                                cell(plugin, MeasurementText::convertedRows),
                                ""));
            }
            columns.add(column("answer", queries, cell(plugin, MeasurementText::verdict), ""));
        }
        return columns;
    }

    private static String ratio(@Nullable Double peerSeconds, OptionalDouble pluginSeconds) {
        return peerSeconds == null || pluginSeconds.isEmpty()
                ? "-"
                : MeasurementText.number(peerSeconds / pluginSeconds.getAsDouble()) + "x";
    }

    private static UnaryOperator<String> cell(
            List<Measurement> runs, Function<Measurement, String> text) {
        return query ->
                runs.stream()
                        .filter(one -> one.query().equals(query))
                        .findFirst()
                        .map(text)
                        .orElse("-");
    }

    private static List<String> column(
            String head, List<String> queries, UnaryOperator<String> cell, String foot) {
        List<String> cells = new ArrayList<>(List.of(head));
        queries.stream().map(cell).forEach(cells::add);
        cells.add(foot);
        return cells;
    }

    private static List<String> align(List<List<String>> columns) {
        String format =
                columns.stream()
                        .map(
                                cells ->
                                        "%"
                                                + cells.stream()
                                                        .mapToInt(String::length)
                                                        .max()
                                                        .orElse(1)
                                                + "s")
                        .collect(Collectors.joining("  "));
        return IntStream.range(0, columns.get(0).size())
                .mapToObj(
                        row ->
                                format.formatted(
                                                columns.stream()
                                                        .map(cells -> cells.get(row))
                                                        .toArray())
                                        .stripTrailing())
                .toList();
    }

    private static List<String> conclusion(Results results) {
        List<String> lines = new ArrayList<>();
        for (Measurement fault : results.faults()) {
            for (String problem : MeasurementText.problems(fault)) {
                lines.add(
                        "FAULT: %s, pass %s, %s: %s"
                                .formatted(
                                        fault.contender(), fault.pass(), fault.query(), problem));
            }
        }
        List<String> unchecked =
                results.of(Contender.PLUGIN).stream()
                        .filter(one -> one.finished().isPresent() && one.checks().isEmpty())
                        .map(Measurement::query)
                        .distinct()
                        .toList();
        if (!unchecked.isEmpty()) {
            lines.add(
                    "Unchecked, since no peer gave an answer: "
                            + String.join(", ", unchecked)
                            + ".");
        }
        if (lines.isEmpty() && results.passes(Contender.PLUGIN) > 0) {
            lines.add("All answers agree.");
        }
        return lines;
    }
}
