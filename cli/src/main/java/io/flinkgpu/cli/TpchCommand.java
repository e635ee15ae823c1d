package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.run.Workload;
import io.flinkgpu.benchmarks.tpch.TpchQueries;
import io.flinkgpu.benchmarks.tpch.TpchWorkload;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code flink-gpu bench tpch}, which generates TPC-H data, and times and checks its queries. */
@Command(
        name = "tpch",
        description = "Runs the TPC-H queries over Parquet files, which it generates once.")
final class TpchCommand extends WorkloadCommand {
    @Mixin ScaleOption scale = new ScaleOption();
    @Mixin TableFormatOptions tables = new TableFormatOptions();

    @Option(
            names = "--queries",
            split = ",",
            paramLabel = "N",
            description = "Query numbers. Default: all 22.")
    @Nullable List<Integer> queries;

    @Option(
            names = "--writer",
            paramLabel = "NAME",
            description =
                    "Who writes the files: builtin (Snappy) or duckdb (Zstandard). Default: builtin.")
    TpchWorkload.Writer writer = TpchWorkload.Writer.BUILTIN;

    @Override
    List<Workload> prepare() {
        Workload generated =
                TpchWorkload.prepare(
                        data == null ? TpchWorkload.defaultDirectory(scale.factor) : data,
                        scale.factor,
                        writer,
                        queries == null
                                ? IntStream.rangeClosed(1, TpchQueries.COUNT).boxed().toList()
                                : queries);
        return tables.apply(generated, this::warehouse);
    }
}
