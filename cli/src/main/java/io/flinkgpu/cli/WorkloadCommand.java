package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.data.DataSet;
import io.flinkgpu.benchmarks.lakehouse.Warehouse;
import io.flinkgpu.benchmarks.report.JsonReport;
import io.flinkgpu.benchmarks.report.Machine;
import io.flinkgpu.benchmarks.report.ProgressTable;
import io.flinkgpu.benchmarks.report.Summary;
import io.flinkgpu.benchmarks.report.TimeProfile;
import io.flinkgpu.benchmarks.run.Benchmark;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Results;
import io.flinkgpu.benchmarks.run.SparkPeer;
import io.flinkgpu.benchmarks.run.Workload;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * The base of {@code bench tpch}, {@code tpcds} and {@code everyday}. A subclass prepares the data
 * and queries; this class has the common options, runs the benchmark and prints its report.
 */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
abstract class WorkloadCommand implements Callable<Integer> {
    private static final Duration LOADING_LIMIT = Duration.ofDays(1);

    @Spec CommandSpec spec;

    @Option(
            names = "--data",
            paramLabel = "DIRECTORY",
            description = "Where the data is, or goes. Default: a folder under ~/.cache/flink-gpu.")
    @Nullable Path data;

    @Option(names = "--generate-only", description = "Generate the data and run nothing.")
    boolean generateOnly;

    @Option(
            names = "--engines",
            split = ",",
            paramLabel = "NAME",
            defaultValue = "plugin,flink,duckdb",
            description = "What to run: plugin, flink, duckdb, spark. Default: ${DEFAULT-VALUE}.")
    List<Contender> contenders;

    @Option(
            names = "--passes",
            paramLabel = "N",
            defaultValue = "2",
            description = "Passes of the plugin, Spark and DuckDB. Default: ${DEFAULT-VALUE}.")
    int passes;

    @Option(
            names = "--flink-passes",
            paramLabel = "N",
            defaultValue = "1",
            description = "Passes of stock Flink. Default: ${DEFAULT-VALUE}.")
    int flinkPasses;

    @Option(
            names = "--duckdb-passes",
            paramLabel = "N",
            description = "Passes of DuckDB, if not as many as the plugin's.")
    @Nullable Integer duckDbPasses;

    @Option(
            names = "--time-limit",
            paramLabel = "SECONDS",
            defaultValue = "60",
            description = "Cancel a query after this long. Default: ${DEFAULT-VALUE}.")
    int timeLimit;

    @Option(
            names = "--stock-shuffle",
            description = "Run the plugin on Flink's own shuffle service.")
    boolean stockShuffle;

    @Option(
            names = "--json",
            paramLabel = "FILE",
            description = "Where the results go. Default: ${COMMAND-NAME}-sfN.json.")
    @Nullable Path json;

    @Option(
            names = "--profile",
            description = "Split each of the plugin's queries into its phases, stages and steps.")
    boolean profile;

    @Mixin WorkerOptions workerOptions;

    @Mixin SparkOptions sparkOptions;
    @Mixin FlinkOptions flinkOptions;

    /** The chosen queries, over data that is generated first if need be. */
    abstract List<Workload> prepare();

    /** Loads tables with the cluster that the contender's queries get. */
    final Warehouse warehouse(Contender writer) {
        return new Warehouse(
                writer.toString(),
                inserts ->
                        benchmark(inserts, Map.of(writer, 1), LOADING_LIMIT, Optional.empty())
                                .runUntimed(writer));
    }

    @Override
    public Integer call() throws InterruptedException {
        Map<Contender, Integer> passesOfEach = passesOfEach();
        Duration limit = Duration.ofSeconds(positive("--time-limit", timeLimit));
        // Mistakes in the options show before any data is generated.
        workerOptions.workers(spec.commandLine());
        Optional<SparkPeer> spark =
                sparkOptions.peer(passesOfEach.keySet(), workerOptions.logs, spec.commandLine());
        List<Workload> workloads = prepare();
        PrintWriter out = spec.commandLine().getOut();
        Map<String, Results> all = new LinkedHashMap<>();
        for (Workload workload : workloads) {
            out.printf(
                    "%s%s at scale %s in %s%n",
                    all.isEmpty() ? "" : System.lineSeparator(),
                    workload.name(),
                    DataSet.scaleText(workload.scale()),
                    workload.directory());
            if (!generateOnly) {
                all.put(
                        workload.name(),
                        measure(
                                benchmark(workload, passesOfEach, limit, spark),
                                jsonFile(workload, workloads.size() > 1)));
            }
        }
        Summary.sideBySide(all).forEach(out::println);
        return all.values().stream().allMatch(WorkloadCommand::isFaultless) ? 0 : 1;
    }

    private Benchmark benchmark(
            Workload workload,
            Map<Contender, Integer> passesOfEach,
            Duration limit,
            Optional<SparkPeer> spark) {
        return new Benchmark(
                workload,
                passesOfEach,
                limit,
                flinkOptions.values,
                stockShuffle,
                workerOptions.workers(spec.commandLine()),
                spark);
    }

    private Path jsonFile(Workload workload, boolean oneOfSeveral) {
        String name = DataSet.shortName(workload.name(), workload.scale());
        if (json == null) {
            return Path.of(name + ".json");
        }
        return oneOfSeveral ? json.resolveSibling(name + "-" + json.getFileName()) : json;
    }

    private Results measure(Benchmark benchmark, Path jsonFile) throws InterruptedException {
        PrintWriter out = spec.commandLine().getOut();
        Machine machine = Machine.detect();
        out.printf("%s%n%n", machine.describe());
        JsonReport report = new JsonReport(jsonFile, benchmark, machine);
        ProgressTable table =
                new ProgressTable(
                        out, benchmark.workload(), ((Main) spec.root().userObject()).stackTrace);
        Results results =
                benchmark.run(
                        (measurement, soFar) -> {
                            table.measured(measurement, soFar);
                            report.measured(measurement, soFar);
                        });
        if (profile) {
            out.println(TimeProfile.of(results));
        }
        out.printf("%sThe results are in %s%n", Summary.of(results), jsonFile);
        results.workers().forEach(worker -> out.println(worker.describe()));
        return results;
    }

    private static boolean isFaultless(Results results) {
        return results.faults().isEmpty()
                && results.workers().stream().allMatch(worker -> worker.leaks().isEmpty());
    }

    private Map<Contender, Integer> passesOfEach() {
        Map<Contender, Integer> chosen = new EnumMap<>(Contender.class);
        chosen.put(Contender.PLUGIN, positive("--passes", passes));
        chosen.put(Contender.SPARK, passes);
        chosen.put(Contender.FLINK, positive("--flink-passes", flinkPasses));
        chosen.put(
                Contender.DUCKDB,
                duckDbPasses == null ? passes : positive("--duckdb-passes", duckDbPasses));
        chosen.keySet().retainAll(contenders);
        return chosen;
    }

    private int positive(String option, int value) {
        if (value < 1) {
            throw new ParameterException(
                    spec.commandLine(), option + " must be at least 1, but is " + value);
        }
        return value;
    }
}
