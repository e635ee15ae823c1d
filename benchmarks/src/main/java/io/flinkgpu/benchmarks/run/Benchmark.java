package io.flinkgpu.benchmarks.run;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.benchmarks.answer.Answer;
import io.flinkgpu.benchmarks.answer.Comparison;
import io.flinkgpu.benchmarks.answer.RowOrder;
import io.flinkgpu.benchmarks.answer.ValueMatch;
import io.flinkgpu.benchmarks.process.WorkerCluster;
import io.flinkgpu.benchmarks.process.Workers;
import io.flinkgpu.benchmarks.session.EmbeddedOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.connector.base.source.reader.SourceReaderOptions;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.util.FlinkRuntimeException;

/**
 * Times and checks a workload's queries on each chosen system: the plugin, stock Flink, DuckDB or
 * spark-rapids. The systems run in turn, so that each has the machine to itself.
 *
 * @param passes how often each contender runs the queries; one that is absent does not run
 * @param extraOptions Flink options on top of both clusters' own
 * @param stockShuffle whether the plugin goes without its shuffle service
 * @param workers the processes that the plugin runs on; empty for a cluster in this JVM
 * @param spark needed if it is a contender
 */
@Internal
public record Benchmark(
        Workload workload,
        Map<Contender, Integer> passes,
        Duration timeLimit,
        Map<String, String> extraOptions,
        boolean stockShuffle,
        Optional<Workers> workers,
        Optional<SparkPeer> spark) {

    /** How many times its LIMIT a query is given, to see all rows of a tie at the limit. */
    private static final int TIE_SEARCH_FACTOR = 100;

    /** A cancelled task of Flink's file source can wait 30 s for its reading thread. */
    private static final Map<String, String> PROMPT_CANCELLING =
            Map.of(SourceReaderOptions.SOURCE_READER_CLOSE_TIMEOUT.key(), "1000");

    /** With every cluster in this JVM. */
    public Benchmark(
            Workload workload,
            Map<Contender, Integer> passes,
            Duration timeLimit,
            Map<String, String> extraOptions,
            boolean stockShuffle) {
        this(
                workload,
                passes,
                timeLimit,
                extraOptions,
                stockShuffle,
                Optional.empty(),
                Optional.empty());
    }

    /** Hears of each measurement as it is made. */
    public interface Listener {
        /** The results include the measurement. */
        void measured(Measurement measurement, Results results);
    }

    /** Runs every query, whatever becomes of the ones before. */
    public Results run(Listener listener) throws InterruptedException {
        Results results = new Results(workload.mayFallBack());
        AnswerCache kept = new AnswerCache(workload.directory());
        for (Query query : workload.queries()) {
            kept.get(query.answerKey()).ifPresent(answer -> results.expect(query.name(), answer));
        }
        for (Contender contender : Contender.values()) {
            if (!passes.containsKey(contender)) {
                continue;
            }
            try (QueryRunner runner = start(contender)) {
                if (contender == Contender.DUCKDB) {
                    findReferences(runner, kept, results);
                } else if (contender == Contender.FLINK && runner instanceof FlinkRunner stock) {
                    // The estimate has to be for the plan that the plugin runs here.
                    stock.configure(Map.of(GpuOptions.PLACEMENT.key(), placement()));
                    stock.profileForEstimates();
                }
                for (int pass = 1; pass <= passes.get(contender); pass++) {
                    for (Query query : workload.queriesOf(contender)) {
                        Outcome outcome = run(runner, query, query.sql(contender));
                        if (contender == Contender.DUCKDB
                                && query.expectation().reference().isEmpty()) {
                            keep(query, outcome, kept, results);
                        }
                        listener.measured(
                                results.add(
                                        contender, pass, query.name(), outcome, comparison(query)),
                                results);
                    }
                }
                results.addWorkers(runner.workerReports());
            }
        }
        return results;
    }

    /** Runs each statement once for its effect, and throws if one does not finish. */
    public void runUntimed(Contender contender) {
        try (QueryRunner runner = start(contender)) {
            for (Query query : workload.queries()) {
                Outcome outcome = runner.run(query.sql(), timeLimit);
                if (!(outcome instanceof Outcome.Finished)) {
                    throw new FlinkRuntimeException(
                            "Cannot run " + query.sql(),
                            outcome instanceof Outcome.Failed failed ? failed.cause() : null);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FlinkRuntimeException(e);
        }
    }

    /** Gets the right answers that DuckDB's own spellings do not give. */
    private void findReferences(QueryRunner duckDb, AnswerCache kept, Results results)
            throws InterruptedException {
        for (Query query : workload.queries()) {
            if (query.expectation().reference().isPresent()
                    && kept.get(query.answerKey()).isEmpty()) {
                keep(query, run(duckDb, query, query.referenceSql()), kept, results);
            }
        }
    }

    private static void keep(Query query, Outcome outcome, AnswerCache kept, Results results) {
        if (outcome instanceof Outcome.Finished done) {
            kept.put(query.answerKey(), done.answer());
            results.expect(query.name(), done.answer());
        }
    }

    private Outcome run(QueryRunner runner, Query query, String sql) throws InterruptedException {
        runner.configure(query.options());
        query.zone().ifPresent(runner::useZone);
        Optional<Query.Written> written = query.expectation().written();
        // DuckDB cannot see a catalog's table, and its reference is the checksum of the source.
        if (written.isEmpty() || (written.get().inCatalog() && runner instanceof DuckDbRunner)) {
            return runner.run(sql, timeLimit);
        }
        if (written.get().inCatalog()) {
            Outcome insert = runner.run(sql, timeLimit);
            return insert instanceof Outcome.Finished done
                    ? done.withAnswerOf(runner.run(written.get().checksum(), timeLimit))
                    : insert;
        }
        try (WrittenTable table = new WrittenTable(workload.directory(), written.get())) {
            return table.readBack(runner.run(sql, timeLimit));
        }
    }

    /** The options that a contender runs with; none for DuckDB. */
    public Map<String, String> options(Contender contender) {
        return switch (contender) {
            case DUCKDB -> Map.of();
            case SPARK -> spark.orElseThrow().settings();
            case PLUGIN -> {
                Map<String, String> options =
                        workers.map(Workers::options).orElseGet(EmbeddedOptions::uncached);
                options.put(GpuOptions.FALLBACK.key(), workload.mayFallBack() ? "allow" : "fail");
                options.put(GpuOptions.PLACEMENT.key(), placement());
                options.putAll(PROMPT_CANCELLING);
                if (stockShuffle) {
                    options.remove(EmbeddedOptions.SHUFFLE_SERVICE);
                }
                options.putAll(extraOptions);
                yield options;
            }
            case FLINK -> {
                Map<String, String> options = EmbeddedOptions.stock();
                options.putAll(PROMPT_CANCELLING);
                options.putAll(extraOptions);
                options.put(GpuOptions.ENABLED.key(), "false");
                yield options;
            }
        };
    }

    private String placement() {
        return extraOptions.getOrDefault(
                GpuOptions.PLACEMENT.key(), workload.mayFallBack() ? "cost" : "always");
    }

    private QueryRunner start(Contender contender) {
        if (contender == Contender.DUCKDB) {
            return new DuckDbRunner(workload);
        }
        if (contender == Contender.SPARK) {
            return spark.orElseThrow().start(workload);
        }
        if (contender == Contender.PLUGIN && workers.isPresent()) {
            return new FlinkRunner(
                    () -> new WorkerCluster(workers.get(), options(contender)),
                    workload.flinkDdl(),
                    false);
        }
        boolean choosesJoinOrder =
                contender == Contender.FLINK
                        && !extraOptions.containsKey(
                                OptimizerConfigOptions.TABLE_OPTIMIZER_JOIN_REORDER_ENABLED.key());
        return new FlinkRunner(options(contender), workload.flinkDdl(), choosesJoinOrder);
    }

    private Comparison comparison(Query query) {
        Query.Expectation expected = query.expectation();
        return new Comparison(
                expected.order(),
                expected.likeDuckDb()
                        ? Optional.of(ValueMatch.acrossTypes(expected.tolerance()))
                        : Optional.empty(),
                () -> beyondLimit(query.referenceSql(), expected.order().limit().orElseThrow()));
    }

    /**
     * Without DuckDB's rows nothing vouches for another choice from a tie, so it counts as wrong.
     */
    private Answer beyondLimit(String sql, long limit) {
        try (DuckDbRunner duckDb = new DuckDbRunner(workload)) {
            Outcome outcome =
                    duckDb.run(RowOrder.withLimit(sql, limit * TIE_SEARCH_FACTOR), timeLimit);
            return outcome instanceof Outcome.Finished done
                    ? done.answer()
                    : new Answer(List.of(), List.of());
        }
    }
}
