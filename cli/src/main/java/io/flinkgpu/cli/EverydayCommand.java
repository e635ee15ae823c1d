package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.everyday.EverydayQueries;
import io.flinkgpu.benchmarks.everyday.EverydayWorkload;
import io.flinkgpu.benchmarks.run.Workload;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * {@code flink-gpu bench everyday}, which times and checks common batch queries over a shop's
 * generated clickstream.
 */
@Command(
        name = "everyday",
        description =
                "Runs everyday queries over a shop's clickstream, with text, JSON and nested columns.")
final class EverydayCommand extends WorkloadCommand {
    @Option(
            names = "--scale",
            paramLabel = "N",
            description = "The scale factor. Default: 1, which is 60 million events.")
    double scale = 1;

    @Option(
            names = "--queries",
            split = ",",
            paramLabel = "NAME",
            description = "Query names, such as top_urls,funnel. Default: all.")
    @Nullable List<String> queries;

    @Option(
            names = "--writer",
            paramLabel = "NAME",
            description =
                    "Who writes the files: duckdb (large Zstandard pages) or flink (small Snappy pages). Default: duckdb.")
    EverydayWorkload.Writer writer = EverydayWorkload.Writer.DUCKDB;

    @Override
    List<Workload> prepare() {
        return List.of(
                EverydayWorkload.prepare(
                        data == null ? EverydayWorkload.defaultDirectory(scale) : data,
                        scale,
                        writer,
                        queries == null ? EverydayQueries.NAMES : queries));
    }
}
