package io.flinkgpu.benchmarks.report;

import io.flinkgpu.benchmarks.run.Benchmark;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Measurement;
import io.flinkgpu.benchmarks.run.Outcome;
import io.flinkgpu.benchmarks.run.Results;
import io.flinkgpu.benchmarks.run.Workload;
import java.io.PrintWriter;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * Shows a benchmark's progress: it prints a line for each query as it ends, and a total after each
 * pass.
 */
@Internal
public final class ProgressTable implements Benchmark.Listener {
    private final PrintWriter out;
    private final Workload workload;
    private final String start;
    private final boolean stackTraces;

    public ProgressTable(PrintWriter out, Workload workload, boolean stackTraces) {
        this.out = out;
        this.workload = workload;
        int longestName =
                workload.queries().stream()
                        .mapToInt(query -> query.name().length())
                        .max()
                        .orElse(0);
        this.start = "%-7s %4s  %-" + Math.max(longestName, "query".length()) + "s %8s";
        this.stackTraces = stackTraces;
    }

    @Override
    public void measured(Measurement measurement, Results results) {
        String line = start + " %7s  %-9s %17s  %s%n";
        if (results.all().size() == 1) {
            out.printf(
                    line,
                    "system",
                    "pass",
                    "query",
                    "seconds",
                    "rows",
                    "engine",
                    "hostEvaluatedRows",
                    "answer");
        }
        out.printf(
                line,
                measurement.contender(),
                measurement.pass(),
                measurement.query(),
                MeasurementText.time(measurement),
                measurement
                        .finished()
                        .map(done -> String.valueOf(done.answer().rows().size()))
                        .orElse("-"),
                MeasurementText.engine(measurement),
                MeasurementText.hostEvaluatedRows(measurement),
                MeasurementText.verdict(measurement));
        MeasurementText.problems(measurement).forEach(problem -> out.print(problem.indent(8)));
        if (stackTraces && measurement.outcome() instanceof Outcome.Failed failed) {
            failed.cause().printStackTrace(out);
        }
        if (measurement.contender() == Contender.FLINK) {
            printPluginDifferences(measurement.query(), results);
        }
        List<Measurement> pass = results.of(measurement.contender(), measurement.pass());
        int queryCount = workload.queriesOf(measurement.contender()).size();
        if (pass.size() == queryCount) {
            DoubleSummaryStatistics times =
                    pass.stream()
                            .flatMapToDouble(one -> one.seconds().stream())
                            .summaryStatistics();
            out.printf(
                    start + "  for %s of %s queries%n%n",
                    measurement.contender(),
                    measurement.pass(),
                    "total",
                    MeasurementText.number(times.getSum()),
                    times.getCount(),
                    queryCount);
        }
        out.flush();
    }

    private void printPluginDifferences(String query, Results results) {
        for (Measurement plugin : results.of(Contender.PLUGIN)) {
            for (Measurement.Check check : plugin.checks()) {
                if (plugin.query().equals(query)
                        && check.against() == Contender.FLINK
                        && check.difference() != null) {
                    out.print(
                            "the plugin's pass %s DIFFERS: %s"
                                    .formatted(plugin.pass(), check.difference())
                                    .indent(8));
                }
            }
        }
    }
}
