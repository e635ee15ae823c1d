package io.flinkgpu.cli;

import picocli.CommandLine.Command;

/** {@code flink-gpu bench}, which only groups the subcommands of the benchmarks. */
@Command(
        name = "bench",
        description = "Times the plugin against stock Flink and DuckDB, and checks every answer.",
        subcommands = {
            TpchCommand.class,
            TpcdsCommand.class,
            EverydayCommand.class,
            LakehouseCommand.class,
            ShuffleCommand.class,
            FilesCommand.class,
            EstimatesCommand.class
        })
final class BenchCommand {}
