package io.flinkgpu.benchmarks.run;

import io.flinkgpu.benchmarks.answer.Answer;
import io.flinkgpu.benchmarks.answer.Comparison;
import io.flinkgpu.benchmarks.answer.ValueMatch;
import io.flinkgpu.benchmarks.process.WorkerReport;
import io.flinkgpu.runtime.stage.JobReport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/**
 * Collects a benchmark's measurements, and checks each answer as soon as there is another to
 * compare it with.
 */
@Internal
public final class Results {
    private final List<Measurement> measurements = new ArrayList<>();
    private final List<WorkerReport> workers = new ArrayList<>();
    private final Map<String, Answer> kept = new HashMap<>();

    private final boolean mayFallBack;

    /**
     * @param mayFallBack whether the plugin may leave a whole query to Flink's operators
     */
    public Results(boolean mayFallBack) {
        this.mayFallBack = mayFallBack;
    }

    /** Gives the right answer to a query, which is otherwise DuckDB's first. */
    void expect(String query, Answer answer) {
        kept.put(query, answer);
    }

    /**
     * Adds a run and checks it against DuckDB's answer. Stock Flink's first answer to a query also
     * checks the plugin's earlier answers to it.
     */
    public Measurement add(
            Contender contender, int pass, String query, Outcome outcome, Comparison comparison) {
        Measurement added =
                new Measurement(contender, pass, query, outcome, mayFallBack, List.of());
        if (outcome instanceof Outcome.Finished done && contender != Contender.DUCKDB) {
            Optional<Answer> reference =
                    Optional.ofNullable(kept.get(query)).or(() -> answer(Contender.DUCKDB, query));
            if (reference.isPresent() && comparison.acrossSystems().isPresent()) {
                added = check(added, Contender.DUCKDB, reference.get(), comparison);
            }
            if (contender == Contender.FLINK && answer(Contender.FLINK, query).isEmpty()) {
                measurements.replaceAll(
                        earlier ->
                                earlier.contender() == Contender.PLUGIN
                                                && earlier.query().equals(query)
                                        ? check(earlier, Contender.FLINK, done.answer(), comparison)
                                        : earlier);
            }
        }
        measurements.add(added);
        return added;
    }

    private static Measurement check(
            Measurement measurement, Contender against, Answer expected, Comparison comparison) {
        ValueMatch match =
                against == Contender.FLINK
                        ? ValueMatch.EXACT
                        : comparison.acrossSystems().orElseThrow();
        return measurement
                .finished()
                .map(done -> comparison.difference(done.answer(), expected, match))
                .map(
                        difference ->
                                measurement.with(
                                        new Measurement.Check(against, difference.orElse(null))))
                .orElse(measurement);
    }

    private Optional<Answer> answer(Contender contender, String query) {
        return of(contender).stream()
                .filter(measurement -> measurement.query().equals(query))
                .flatMap(measurement -> measurement.finished().stream())
                .map(Outcome.Finished::answer)
                .findFirst();
    }

    void addWorkers(List<WorkerReport> reports) {
        workers.addAll(reports);
    }

    /** The plugin's TaskManagers after their last query, if they were processes of their own. */
    public List<WorkerReport> workers() {
        return List.copyOf(workers);
    }

    public List<Measurement> all() {
        return List.copyOf(measurements);
    }

    public List<Measurement> of(Contender contender) {
        return measurements.stream().filter(one -> one.contender() == contender).toList();
    }

    public List<Measurement> of(Contender contender, int pass) {
        return of(contender).stream().filter(one -> one.pass() == pass).toList();
    }

    /** How many passes the contender has begun. */
    public int passes(Contender contender) {
        return of(contender).stream().mapToInt(Measurement::pass).max().orElse(0);
    }

    public List<Measurement> faults() {
        return measurements.stream().filter(Measurement::isFault).toList();
    }

    /** The sum of the plugin's job reports. */
    public JobReport pluginReport() {
        return of(Contender.PLUGIN).stream()
                .flatMap(one -> one.report().stream())
                .reduce(new JobReport(0, 0, 0), JobReport::plus);
    }
}
