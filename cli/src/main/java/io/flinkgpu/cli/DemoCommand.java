package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.data.DataSet;
import io.flinkgpu.benchmarks.report.Machine;
import io.flinkgpu.benchmarks.report.ProgressTable;
import io.flinkgpu.benchmarks.report.Summary;
import io.flinkgpu.benchmarks.run.Benchmark;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Results;
import io.flinkgpu.benchmarks.run.Workload;
import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.benchmarks.tpch.TpchWorkload;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * {@code flink-gpu demo}, a first look at the plugin: it shows a GPU plan, then times a few TPC-H
 * queries with and without the plugin.
 */
@Command(
        name = "demo",
        description =
                "Shows a GPU plan, then runs a few TPC-H queries with and without the plugin.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class DemoCommand implements Callable<Integer> {
    /** A three-way join to show, then an aggregate, a six-way join and a filter. */
    private static final List<Integer> QUERIES = List.of(3, 1, 5, 6);

    private static final String PHYSICAL_PLAN = "== Optimized Physical Plan ==";
    private static final int PLAN_WIDTH = 140;

    @Spec CommandSpec spec;

    @Option(
            names = "--scale",
            paramLabel = "N",
            defaultValue = "0.1",
            description = "The TPC-H scale factor. Default: ${DEFAULT-VALUE}.")
    double scale;

    @Mixin TpchDataOption data;

    @Mixin FlinkOptions flinkOptions;

    @Override
    public Integer call() throws InterruptedException {
        PrintWriter out = spec.commandLine().getOut();
        Workload workload = TpchWorkload.prepare(data.directory(scale), scale, QUERIES);
        out.printf(
                "TPC-H at scale %s in %s%n%s%n%n",
                DataSet.scaleText(scale), workload.directory(), Machine.detect().describe());
        Benchmark benchmark =
                new Benchmark(
                        workload,
                        Map.of(Contender.PLUGIN, 2, Contender.FLINK, 2),
                        Duration.ofMinutes(10),
                        flinkOptions.values,
                        false);
        String sql = workload.queries().get(0).sql();
        out.printf("This is ordinary Flink SQL:%n%n%s%n", sql.indent(4));
        out.printf(
                "With the plugin on the classpath, Flink plans it so:%n%n%s%n",
                plan(benchmark, sql).indent(4));
        out.printf(
                "Running %s queries twice with the plugin, then twice on stock Flink.%n%n",
                QUERIES.size());

        Results results =
                benchmark.run(
                        new ProgressTable(
                                out, workload, ((Main) spec.root().userObject()).stackTrace));
        out.print(Summary.of(results));
        if (EngineUse.of(results.pluginReport()) == EngineUse.HOST) {
            out.println("No GPU was used: the host engine runs the same plans on the CPU.");
        } else {
            out.println(
                    "Small data mostly times Flink's cost a job. For more: flink-gpu bench tpch --scale 10");
        }
        out.flush();
        return results.all().stream().allMatch(measurement -> measurement.seconds().isPresent())
                ? 0
                : 1;
    }

    private static String plan(Benchmark benchmark, String sql) {
        TableEnvironment session =
                TableEnvironment.create(
                        EnvironmentSettings.newInstance()
                                .inBatchMode()
                                .withConfiguration(
                                        Configuration.fromMap(benchmark.options(Contender.PLUGIN)))
                                .build());
        benchmark.workload().flinkDdl().forEach(session::executeSql);
        return session.explainSql(sql)
                .lines()
                .dropWhile(line -> !line.equals(PHYSICAL_PLAN))
                .skip(1)
                .takeWhile(line -> !line.isBlank())
                .map(
                        line ->
                                line.length() <= PLAN_WIDTH
                                        ? line
                                        : line.substring(0, PLAN_WIDTH) + "...")
                .collect(Collectors.joining("\n"));
    }
}
