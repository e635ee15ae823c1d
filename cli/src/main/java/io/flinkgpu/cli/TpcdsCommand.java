package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.run.Workload;
import io.flinkgpu.benchmarks.tpcds.TpcdsQueries;
import io.flinkgpu.benchmarks.tpcds.TpcdsWorkload;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code flink-gpu bench tpcds}, which generates TPC-DS data, and times and checks its queries. */
@Command(
        name = "tpcds",
        description = "Runs the TPC-DS queries over Parquet files, which it generates once.")
final class TpcdsCommand extends WorkloadCommand {
    @Mixin ScaleOption scale = new ScaleOption();
    @Mixin TableFormatOptions tables = new TableFormatOptions();

    @Option(
            names = "--queries",
            split = ",",
            paramLabel = "N",
            description = "Query numbers, such as 3,14a. Default: all 103.")
    @Nullable List<String> queries;

    @Override
    List<Workload> prepare() {
        Workload generated =
                TpcdsWorkload.prepare(
                        data == null ? TpcdsWorkload.defaultDirectory(scale.factor) : data,
                        scale.factor,
                        queries == null ? TpcdsQueries.NAMES : queries);
        return tables.apply(generated, this::warehouse);
    }
}
