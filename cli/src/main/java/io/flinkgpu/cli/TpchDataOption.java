package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.tpch.TpchWorkload;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The command-line option {@code --data} of the commands that borrow TPC-H's generated tables. */
final class TpchDataOption {
    @Option(
            names = "--data",
            paramLabel = "DIRECTORY",
            description = "Where the data is, or goes. Default: ~/.cache/flink-gpu/tpch-sfN.")
    @Nullable Path given;

    Path directory(double scale) {
        return given == null ? TpchWorkload.defaultDirectory(scale) : given;
    }
}
