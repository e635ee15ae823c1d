package io.flinkgpu.benchmarks.report;

import io.flinkgpu.benchmarks.estimate.TimeModel;
import io.flinkgpu.benchmarks.run.Benchmark;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Measurement;
import io.flinkgpu.benchmarks.run.Outcome;
import io.flinkgpu.benchmarks.run.Results;
import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.compat.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.TreeSet;
import org.apache.flink.annotation.Internal;

/**
 * Writes a benchmark's results to a JSON file. It rewrites the file after every query, so that a
 * killed run still leaves a valid one.
 */
@Internal
public final class JsonReport implements Benchmark.Listener {

    private final Path file;
    private final Benchmark benchmark;
    private final Machine machine;
    private final Instant started = Instant.now();

    /** Writes the file at once, so that a bad path fails before any query runs. */
    public JsonReport(Path file, Benchmark benchmark, Machine machine) {
        this.file = file.toAbsolutePath();
        this.benchmark = benchmark;
        this.machine = machine;
        write(new Results(benchmark.workload().mayFallBack()));
    }

    @Override
    public void measured(Measurement measurement, Results results) {
        write(results);
    }

    private void write(Results results) {
        Path draft = file.resolveSibling(file.getFileName() + ".draft");
        try {
            Files.createDirectories(draft.resolveSibling("."));
            Files.writeString(draft, describe(results).toPrettyString());
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write the report " + file, e);
        }
    }

    private JsonObject describe(Results results) {
        int expected =
                benchmark.passes().entrySet().stream()
                        .mapToInt(
                                passes ->
                                        passes.getValue()
                                                * benchmark
                                                        .workload()
                                                        .queriesOf(passes.getKey())
                                                        .size())
                        .sum();
        JsonObject root =
                new JsonObject()
                        .put("benchmark", benchmark.workload().name())
                        .put("scale", benchmark.workload().scale())
                        .put("started", started.toString())
                        .put("complete", results.all().size() == expected)
                        .put("faults", results.faults().size())
                        .put("timeLimitSeconds", benchmark.timeLimit().toMillis() / 1e3)
                        .put("machine", machine);
        JsonObject systems = root.putObject("systems");
        for (Contender contender : new TreeSet<>(benchmark.passes().keySet())) {
            JsonObject system = systems.putObject(contender.toString());
            system.put("options", benchmark.options(contender));
            if (contender == Contender.PLUGIN) {
                system.put("engine", EngineUse.of(results.pluginReport()).label());
            }
            List<Object> runs = system.putArray("runs");
            results.of(contender).forEach(measurement -> runs.add(describe(measurement)));
        }
        JsonObject speedUps = root.putObject("speedUp");
        for (SpeedUp speedUp : SpeedUp.of(results)) {
            speedUps.putObject(speedUp.peer().toString())
                    .put("factor", speedUp.factor())
                    .put("peerSeconds", speedUp.peerSeconds())
                    .put("pluginSeconds", speedUp.pluginSeconds())
                    .put("queries", speedUp.queries());
        }
        return root;
    }

    private static JsonObject describe(Measurement measurement) {
        JsonObject run = new JsonObject();
        run.put("pass", measurement.pass()).put("query", measurement.query());
        if (measurement.outcome() instanceof Outcome.Finished done) {
            run.put("status", measurement.isWrong() ? "wrong" : "finished")
                    .put("seconds", done.seconds())
                    .put("rows", done.answer().rows().size())
                    .put("engine", MeasurementText.engine(measurement));
            if (done.profile() != null) {
                run.put("profile", done.profile())
                        .put("estimate", TimeModel.CURRENT.estimate(done.profile()));
            }
        } else {
            run.put(
                    "status",
                    measurement.outcome() instanceof Outcome.TimedOut ? "timed out" : "failed");
        }
        if (measurement.contender() == Contender.PLUGIN) {
            measurement
                    .report()
                    .ifPresent(
                            report ->
                                    run.put("cudfTasks", report.cudfTasks())
                                            .put("hostTasks", report.hostTasks())
                                            .put("hostEvaluatedRows", report.hostEvaluatedRows()));
            measurement
                    .report()
                    .ifPresent(
                            report ->
                                    report.memory()
                                            .forEach(
                                                    (metric, count) ->
                                                            run.put(metric.toString(), count)));
        }
        List<Object> checked = run.putArray("checkedAgainst");
        measurement.checks().forEach(check -> checked.add(check.against().toString()));
        run.put("problems", MeasurementText.problems(measurement));
        return run;
    }
}
