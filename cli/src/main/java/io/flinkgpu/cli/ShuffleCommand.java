package io.flinkgpu.cli;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.benchmarks.process.WorkerReport;
import io.flinkgpu.benchmarks.process.Workers;
import io.flinkgpu.benchmarks.report.Machine;
import io.flinkgpu.benchmarks.report.Summary;
import io.flinkgpu.benchmarks.run.Benchmark;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Measurement;
import io.flinkgpu.benchmarks.run.Results;
import io.flinkgpu.benchmarks.run.Workload;
import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.benchmarks.shuffle.FetchRate;
import io.flinkgpu.benchmarks.tpch.TpchWorkload;
import io.flinkgpu.runtime.engine.EngineKind;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * {@code flink-gpu bench shuffle}, which compares the shuffle's transports between two processes:
 * it times bare block fetches, and then a query that shuffles much.
 */
@Command(
        name = "shuffle",
        description =
                "Times block fetches between two processes, and TPC-H Q18 without broadcast joins, over each transport.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class ShuffleCommand implements Callable<Integer> {
    private static final int QUERY = 18;
    private static final Duration TIME_LIMIT = Duration.ofMinutes(5);
    private static final Duration FETCH_TIME = Duration.ofSeconds(2);

    /** How the batches of an exchange travel. */
    enum Transport {
        UCX,
        TCP,
        /** Inside Flink's stock shuffle. */
        INLINE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Spec CommandSpec spec;

    @Option(
            names = "--transports",
            split = ",",
            paramLabel = "NAME",
            defaultValue = "ucx,tcp,inline",
            description = "What to time. Default: ${DEFAULT-VALUE}.")
    List<Transport> transports;

    @Option(
            names = "--block-size",
            paramLabel = "SIZE",
            description = "Of the fetched blocks. Default: 256m between cudf workers, else 8m.")
    @Nullable String blockSize;

    @Option(
            names = "--scale",
            paramLabel = "N",
            description = "The TPC-H scale factor. Without it, only fetches are timed.")
    @Nullable Double scale;

    @Mixin TpchDataOption data;

    @Option(
            names = "--passes",
            paramLabel = "N",
            defaultValue = "5",
            description =
                    "Runs of the query over each transport, of which the first is not counted. Default: ${DEFAULT-VALUE}.")
    int passes;

    @Option(
            names = "--parallelism",
            split = ",",
            paramLabel = "N",
            description =
                    "Time the query with each of these, and compare each transport's best. Default: all slots.")
    List<Integer> parallelisms = List.of();

    @Mixin WorkerOptions workerOptions;

    @Mixin FlinkOptions flinkOptions;

    private boolean sound = true;

    @Override
    public Integer call() throws InterruptedException {
        Workers workers =
                workerOptions
                        .workers(spec.commandLine())
                        .filter(chosen -> chosen.engines().size() == 2)
                        .orElseThrow(
                                () ->
                                        mistake(
                                                "--workers must name two engines, such as cudf,cudf"));
        if (passes < 2) {
            throw mistake("--passes must be at least 2, but is " + passes);
        }
        if (parallelisms.stream().anyMatch(tasks -> tasks < 1)) {
            throw mistake("--parallelism must be at least 1, but is " + parallelisms);
        }
        MemorySize block = blockSize(workers);
        print("%s%nWorkers: %s", Machine.detect().describe(), workers.engines());
        for (Transport transport : transports) {
            if (transport != Transport.INLINE) {
                timeFetches(transport, workers.loggingIn("fetch-" + transport), block);
            }
        }
        if (scale != null) {
            Workload workload = workload(scale, workers);
            Map<Transport, Double> medians = new EnumMap<>(Transport.class);
            for (Transport transport : transports) {
                timeQuery(transport, workers.loggingIn("query-" + transport), workload)
                        .ifPresent(seconds -> medians.put(transport, seconds));
            }
            Double inline = medians.remove(Transport.INLINE);
            if (inline != null) {
                medians.forEach(
                        (transport, seconds) ->
                                print(
                                        "Speed-up of %s over inline: %.2f",
                                        transport, inline / seconds));
            }
        }
        return sound ? 0 : 1;
    }

    /** The query, once for each parallelism. */
    private Workload workload(double factor, Workers workers) {
        Workload tpch = TpchWorkload.prepare(data.directory(factor), factor, List.of(QUERY));
        String key = CoreOptions.DEFAULT_PARALLELISM.key();
        Stream<String> counts =
                parallelisms.isEmpty()
                        ? Stream.of(
                                flinkOptions.values.getOrDefault(key, workers.options().get(key)))
                        : parallelisms.stream().distinct().map(String::valueOf);
        return new Workload(
                tpch.name(),
                factor,
                tpch.directory(),
                tpch.tables(),
                tpch.flinkDdl(),
                counts.map(
                                count ->
                                        tpch.queries()
                                                .get(0)
                                                .with("parallelism " + count, Map.of(key, count)))
                        .toList());
    }

    private MemorySize blockSize(Workers workers) {
        try {
            MemorySize size =
                    MemorySize.parse(
                            blockSize != null
                                    ? blockSize
                                    : workers.engines().contains(EngineKind.HOST) ? "8m" : "256m");
            checkArgument(
                    size.getBytes() > 0 && size.getGibiBytes() < 1,
                    "it must be above 0 and under 1g");
            return size;
        } catch (IllegalArgumentException e) {
            throw mistake("--block-size is wrong: " + e.getMessage());
        }
    }

    private Map<String, String> options(Transport transport) {
        Map<String, String> options = new TreeMap<>(flinkOptions.values);
        options.put(
                ExecutionConfigOptions.TABLE_EXEC_DISABLED_OPERATORS.key(), "BroadcastHashJoin");
        if (transport != Transport.INLINE) {
            options.put(GpuOptions.SHUFFLE_TRANSPORT.key(), transport.toString());
        }
        return options;
    }

    private void timeFetches(Transport transport, Workers workers, MemorySize block)
            throws InterruptedException {
        Map<String, String> options = workers.options();
        options.putAll(options(transport));
        FetchRate rate = FetchRate.measure(workers, options, block, FETCH_TIME);
        print(
                "Fetches over %s: %.2f GB/s (%.1f GB in %.2f s, in blocks of %s)",
                transport, rate.gigabytesPerSecond(), rate.bytes() / 1e9, rate.seconds(), block);
        print(List.of(rate.reader()));
    }

    /** The least of the queries' medians, if every answer is DuckDB's. */
    private OptionalDouble timeQuery(Transport transport, Workers workers, Workload workload)
            throws InterruptedException {
        Results results =
                new Benchmark(
                                workload,
                                Map.of(Contender.DUCKDB, 1, Contender.PLUGIN, passes),
                                TIME_LIMIT,
                                options(transport),
                                transport == Transport.INLINE,
                                Optional.of(workers),
                                Optional.empty())
                        .run((measurement, soFar) -> {});
        List<Measurement> runs = results.of(Contender.PLUGIN);
        if (runs.stream().anyMatch(run -> run.isFault() || run.checks().isEmpty())) {
            print("Q%d over %s has no time:%n%s", QUERY, transport, Summary.of(results));
            sound = false;
            return OptionalDouble.empty();
        }
        OptionalDouble best =
                workload.queries().stream()
                        .mapToDouble(
                                query ->
                                        printMedian(
                                                transport,
                                                runs.stream()
                                                        .filter(
                                                                run ->
                                                                        run.query()
                                                                                .equals(
                                                                                        query
                                                                                                .name()))
                                                        .toList()))
                        .min();
        print("  Every answer = duckdb, on %s", EngineUse.of(results.pluginReport()).description());
        print(results.workers());
        return best;
    }

    /** Prints and gives the median of the passes after the first. */
    private double printMedian(Transport transport, List<Measurement> runs) {
        double[] all = runs.stream().mapToDouble(run -> run.seconds().orElseThrow()).toArray();
        double[] warm = Arrays.stream(all).skip(1).sorted().toArray();
        double median = (warm[(warm.length - 1) / 2] + warm[warm.length / 2]) / 2;
        print(
                "Q%d over %s, %s: %.2f s (passes: %s)",
                QUERY,
                transport,
                runs.get(0).query(),
                median,
                Arrays.stream(all)
                        .mapToObj(seconds -> String.format(Locale.ROOT, "%.2f", seconds))
                        .collect(Collectors.joining(" ")));
        return median;
    }

    private void print(List<WorkerReport> reports) {
        for (WorkerReport report : reports) {
            print("  %s", report.describe());
            sound &= report.leaks().isEmpty();
        }
    }

    private void print(String format, Object... values) {
        spec.commandLine().getOut().println(String.format(Locale.ROOT, format, values));
    }

    private ParameterException mistake(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
